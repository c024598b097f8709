CREATE TABLE fd_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT fd_version_pkc PRIMARY KEY (version_num)
);
CREATE TABLE fd_meta (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE fd_conversations (
    id TEXT NOT NULL PRIMARY KEY, kind TEXT NOT NULL, team TEXT NOT NULL, user_id TEXT NOT NULL,
    title TEXT NOT NULL, status TEXT NOT NULL, created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL, revision BIGINT NOT NULL, details JSON NOT NULL,
    gateway TEXT, session_key TEXT, summary TEXT, idle_since BIGINT);
CREATE INDEX fd_conversations_of_user
    ON fd_conversations (team, kind, user_id, status, updated_at, id);
CREATE INDEX fd_conversations_of_team ON fd_conversations (team, kind, status, updated_at, id);
CREATE UNIQUE INDEX fd_conversations_session ON fd_conversations (gateway, session_key);
CREATE INDEX fd_conversations_idle ON fd_conversations (idle_since);
CREATE TABLE fd_runs (
    id TEXT NOT NULL PRIMARY KEY, conversation_id TEXT NOT NULL, seq BIGINT NOT NULL,
    created_at BIGINT NOT NULL, team TEXT NOT NULL, user_id TEXT NOT NULL, status TEXT NOT NULL,
    epoch TEXT NOT NULL, delivered BOOLEAN NOT NULL, idempotency_key TEXT, ended_at BIGINT,
    outcome JSON, request JSON NOT NULL, memo JSON NOT NULL, marks JSON NOT NULL,
    message TEXT NOT NULL, text TEXT NOT NULL,
    FOREIGN KEY (conversation_id) REFERENCES fd_conversations (id) ON DELETE CASCADE);
CREATE UNIQUE INDEX fd_runs_in_order ON fd_runs (conversation_id, seq);
CREATE INDEX fd_runs_in_time ON fd_runs (conversation_id, created_at);
CREATE UNIQUE INDEX fd_runs_once ON fd_runs (team, user_id, idempotency_key);
CREATE TABLE fd_workers (id TEXT NOT NULL PRIMARY KEY, beat BIGINT NOT NULL);
CREATE TABLE fd_leases (
    run_id TEXT NOT NULL PRIMARY KEY, owner TEXT, conversation_id TEXT NOT NULL,
    team TEXT NOT NULL, user_id TEXT NOT NULL, seq BIGINT NOT NULL, stop BOOLEAN NOT NULL,
    prompt TEXT NOT NULL,
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE,
    FOREIGN KEY (owner) REFERENCES fd_workers (id) ON DELETE SET NULL);
CREATE INDEX fd_leases_queue ON fd_leases (conversation_id, seq);
CREATE INDEX fd_leases_of_user ON fd_leases (team, user_id);
CREATE INDEX fd_leases_of_owner ON fd_leases (owner);
CREATE TABLE fd_chunks (
    run_id TEXT NOT NULL, epoch TEXT NOT NULL, reach BIGINT NOT NULL,
    chars_before BIGINT NOT NULL, marks_before BIGINT NOT NULL, text TEXT NOT NULL,
    marks JSON NOT NULL, PRIMARY KEY (run_id, epoch, reach),
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);
CREATE TABLE fd_files (
    id TEXT NOT NULL PRIMARY KEY, run_id TEXT NOT NULL, data BLOB NOT NULL,
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);
CREATE INDEX fd_files_of_run ON fd_files (run_id);
CREATE TABLE fd_notices (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, worker TEXT NOT NULL, batch JSON NOT NULL);
CREATE TABLE fd_usage (
    team TEXT NOT NULL, day TEXT NOT NULL, user_id TEXT NOT NULL, runs BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL, minute BIGINT NOT NULL,
    minute_runs BIGINT NOT NULL, PRIMARY KEY (team, day, user_id));
CREATE TABLE fd_team_settings (
    team TEXT NOT NULL, name TEXT NOT NULL, value JSON NOT NULL, PRIMARY KEY (team, name));
CREATE TABLE fd_audit (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, team TEXT NOT NULL, user_id TEXT NOT NULL, action TEXT NOT NULL,
    at BIGINT NOT NULL, detail JSON NOT NULL);
CREATE INDEX fd_audit_of_team ON fd_audit (team, id);
CREATE TABLE fd_search (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, conversation_id TEXT NOT NULL, terms TEXT NOT NULL,
    FOREIGN KEY (conversation_id) REFERENCES fd_conversations (id) ON DELETE CASCADE);
CREATE UNIQUE INDEX fd_search_of_conversation ON fd_search (conversation_id);
CREATE VIRTUAL TABLE fd_search_index USING fts5(
    terms, content=fd_search, content_rowid=id, tokenize=ascii, detail=none, columnsize=0,
    prefix='1 2 3');
CREATE TRIGGER fd_search_added AFTER INSERT ON fd_search BEGIN
    INSERT INTO fd_search_index (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER fd_search_removed AFTER DELETE ON fd_search BEGIN
    INSERT INTO fd_search_index (fd_search_index, rowid, terms)
    VALUES ('delete', old.id, old.terms);
END;
INSERT INTO fd_version VALUES('0001');
INSERT INTO fd_meta VALUES('device','0000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO fd_conversations VALUES('f7fa417de9704492b6e9','concierge','north','user-1','How were sales?','active',1798803452291,1798803452530,6,'{}',NULL,NULL,NULL,1798803452517);
INSERT INTO fd_conversations VALUES('454d3b19b4186eb2aed9','concierge','north','user-1','Hello','archived',1798803452537,1798803452549,2,'{"taint":[]}',NULL,NULL,'The user asked about sales.',NULL);
INSERT INTO fd_conversations VALUES('0cb1efd9c40d8545091b','agent','north','user-1','Notes','active',1798803453743,1798803459274,2,'{"agentId":"desk","label":"Notes","metadata":{"ticket":7},"sessionId":"3595d38b-1dab-40cd-924c-68e394885b1e","model":"lab/scripted","modelOverride":null}','','agent:desk:frontdesk:f8ed123abb95f28d3723',NULL,NULL);
INSERT INTO fd_runs VALUES('1b3630c7d05492e6d8be','f7fa417de9704492b6e9',1,1798803452291,'north','user-1','completed','0',1,'first',1798803452349,'{"type":"done","sources":[{"id":"sales","label":"Sales","href":"/sales","partial":true,"figures":["4,217"]}]}','{"route":"/sales","filters":{"days":7},"timeZone":"Europe/Paris","roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"Europe/Paris\",\"page\":\"/sales\",\"filters\":{\"days\":7}}</context>","taint":["sales"],"model":null,"items":[{"type":"function_call","call_id":"call_a86ee168af251ebd64ab","name":"read_sales","arguments":"{}"},{"type":"function_call_output","call_id":"call_a86ee168af251ebd64ab","output":"{\"partial\":true,\"note\":\"Only 2 rows are here, and 9 matched. Tell the user, and do not present a total or a ranking from it as complete.\",\"columns\":[\"store\",\"revenue\"],\"rows\":[[\"Périgueux\",4217],[\"東京\",980.5]]}"},{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Périgueux made **4,217**. 🎉"}]}]}','[[0,{"type":"tool","id":"62ffd9a9ca06b7d68474","name":"read_sales","label":"Sales","status":"running","arguments":null,"result":null,"truncated":false}],[0,{"type":"tool","id":"62ffd9a9ca06b7d68474","name":"read_sales","label":"Sales","status":"done","arguments":null,"result":null,"truncated":false}],[0,{"type":"slice","id":"sales","readId":"62ffd9a9ca06b7d68474","label":"Sales","href":"/sales","partial":true,"table":{"columns":["store","revenue"],"rows":[["Périgueux",4217],["東京",980.5]],"total":9,"chart":{"kind":"bar","x":"store","y":["revenue"]}}}]]','How were sales?','Périgueux made **4,217**. 🎉');
INSERT INTO fd_runs VALUES('81e3d39c90324d3f1817','f7fa417de9704492b6e9',3,1798803452363,'north','user-1','failed','0',1,NULL,1798803452512,'{"type":"error","code":"MODEL_INCOMPLETE","message":"The model''s stream ended before the answer was complete."}','{"route":null,"filters":null,"timeZone":null,"roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"UTC\"}</context>","taint":["sales"],"model":null}','[]','Fail in the middle','Half');
INSERT INTO fd_runs VALUES('5c292177dacb8c937a3c','f7fa417de9704492b6e9',5,1798803452517,'north','user-1','stopped','0',1,NULL,1798803452530,'{"type":"stopped"}','{"route":null,"filters":null,"timeZone":null,"roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"UTC\"}</context>","taint":["sales"],"model":null}','[]','Stop me','Begun.');
INSERT INTO fd_runs VALUES('481b36e92e4db2659745','454d3b19b4186eb2aed9',1,1798803452537,'north','user-1','completed','0',1,NULL,1798803452549,'{"type":"done","sources":[]}','{"route":null,"filters":null,"timeZone":null,"roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"UTC\"}</context>","taint":[],"model":null,"items":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"The user asked about sales."}]}]}','[]','Hello','The user asked about sales.');
INSERT INTO fd_runs VALUES('672dab32cb7d5ac70bb0','0cb1efd9c40d8545091b',1,1798803453756,'north','user-1','completed','0',1,NULL,1798803459274,'{"type":"done","sources":[]}','{"attachments":[{"id":"3cc40356f03c5410780a","kind":"file","name":"notes.txt","mediaType":"text/plain","size":11,"url":null}]}','{"after":0,"seqs":{"user":1,"assistant":2}}','[[0,{"type":"status","phase":"preparing"}],[0,{"type":"status","phase":"thinking"}]]','Read this','I have read it.');
INSERT INTO fd_files VALUES('3cc40356f03c5410780a','672dab32cb7d5ac70bb0',X'536F6D65206E6F7465732E');
INSERT INTO fd_notices VALUES(1,'e4f1ac7daecfe813986e','[["concierge","north","user-1","f7fa417de9704492b6e9",null,"1b3630c7d05492e6d8be"]]');
INSERT INTO fd_notices VALUES(2,'e4f1ac7daecfe813986e','[["concierge","north","user-1","f7fa417de9704492b6e9",null,null],["concierge","north","user-1","f7fa417de9704492b6e9",null,"81e3d39c90324d3f1817"],["concierge","north","user-1","f7fa417de9704492b6e9",null,"5c292177dacb8c937a3c"],["concierge","north","user-1","454d3b19b4186eb2aed9",null,"481b36e92e4db2659745"]]');
INSERT INTO fd_notices VALUES(3,'e4f1ac7daecfe813986e','[["concierge","north","user-1","454d3b19b4186eb2aed9",null,null]]');
INSERT INTO fd_notices VALUES(4,'e4f1ac7daecfe813986e','[["agent","north","user-1","0cb1efd9c40d8545091b","agent:desk:frontdesk:f8ed123abb95f28d3723",null]]');
INSERT INTO fd_notices VALUES(5,'e4f1ac7daecfe813986e','[["agent","north","user-1","0cb1efd9c40d8545091b","agent:desk:frontdesk:f8ed123abb95f28d3723","672dab32cb7d5ac70bb0"]]');
INSERT INTO fd_notices VALUES(6,'e4f1ac7daecfe813986e','[["agent","north","user-1","0cb1efd9c40d8545091b","agent:desk:frontdesk:f8ed123abb95f28d3723",null]]');
INSERT INTO fd_usage VALUES('north','2027-01-01','user-1',5,4104,26,29980057,5);
INSERT INTO fd_team_settings VALUES('north','enabledSlices','["sales"]');
INSERT INTO fd_team_settings VALUES('north','persona','"Be brief."');
INSERT INTO fd_team_settings VALUES('north','operatorChat','true');
INSERT INTO fd_audit VALUES(1,'north','user-1','slice.read',1798803452341,'{"slice":"sales","arguments":{},"conversationId":"f7fa417de9704492b6e9"}');
INSERT INTO fd_audit VALUES(2,'north','user-1','settings.change',1798803452564,'{"persona":"Be brief.","enabledSlices":["sales"]}');
INSERT INTO fd_audit VALUES(3,'north','user-1','settings.change',1798803452579,'{"operatorChat":true}');
INSERT INTO fd_search VALUES(3,'f7fa417de9704492b6e9','§ea57bde54c0184aa §5a2808e91c98ae1a how were sales stop me begun fail in the middle half perigueux made 4 217');
INSERT INTO fd_search VALUES(4,'454d3b19b4186eb2aed9','§ea57bde54c0184aa §5a2808e91c98ae1a hello the user asked about sales');
INSERT INTO fd_search VALUES(6,'0cb1efd9c40d8545091b','§ee2d4422ce21b69d §a99c49fce974148d notes read this i have it');
