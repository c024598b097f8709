CREATE TABLE fd_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT fd_version_pkc PRIMARY KEY (version_num)
);
CREATE TABLE fd_meta (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE fd_conversations (
    id TEXT NOT NULL PRIMARY KEY, kind TEXT NOT NULL, team TEXT NOT NULL, user_id TEXT NOT NULL,
    title TEXT NOT NULL, status TEXT NOT NULL, created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL, revision BIGINT NOT NULL, details JSON NOT NULL,
    gateway TEXT, session_key TEXT, summary TEXT, idle_since BIGINT, pinned BOOLEAN NOT NULL DEFAULT FALSE);
CREATE TABLE fd_runs (
    id TEXT NOT NULL PRIMARY KEY, conversation_id TEXT NOT NULL, seq BIGINT NOT NULL,
    created_at BIGINT NOT NULL, team TEXT NOT NULL, user_id TEXT NOT NULL, status TEXT NOT NULL,
    epoch TEXT NOT NULL, delivered BOOLEAN NOT NULL, idempotency_key TEXT, ended_at BIGINT,
    outcome JSON, request JSON NOT NULL, memo JSON NOT NULL, marks JSON NOT NULL,
    message TEXT NOT NULL, text TEXT NOT NULL, follows BIGINT NOT NULL DEFAULT 0, shelved BOOLEAN NOT NULL DEFAULT FALSE, feedback JSON,
    FOREIGN KEY (conversation_id) REFERENCES fd_conversations (id) ON DELETE CASCADE);
CREATE TABLE fd_workers (id TEXT NOT NULL PRIMARY KEY, beat BIGINT NOT NULL);
CREATE TABLE fd_leases (
    run_id TEXT NOT NULL PRIMARY KEY, owner TEXT, conversation_id TEXT NOT NULL,
    team TEXT NOT NULL, user_id TEXT NOT NULL, seq BIGINT NOT NULL, stop BOOLEAN NOT NULL,
    prompt TEXT NOT NULL,
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE,
    FOREIGN KEY (owner) REFERENCES fd_workers (id) ON DELETE SET NULL);
CREATE TABLE fd_chunks (
    run_id TEXT NOT NULL, epoch TEXT NOT NULL, reach BIGINT NOT NULL,
    chars_before BIGINT NOT NULL, marks_before BIGINT NOT NULL, text TEXT NOT NULL,
    marks JSON NOT NULL, PRIMARY KEY (run_id, epoch, reach),
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);
CREATE TABLE fd_files (
    id TEXT NOT NULL PRIMARY KEY, run_id TEXT NOT NULL, data BLOB NOT NULL, team TEXT NOT NULL DEFAULT '', user_id TEXT NOT NULL DEFAULT '', size BIGINT NOT NULL DEFAULT 0,
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);
CREATE TABLE fd_notices (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, worker TEXT NOT NULL, batch JSON NOT NULL);
CREATE TABLE fd_team_settings (
    team TEXT NOT NULL, name TEXT NOT NULL, value JSON NOT NULL, PRIMARY KEY (team, name));
CREATE TABLE fd_audit (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, team TEXT NOT NULL, user_id TEXT NOT NULL, action TEXT NOT NULL,
    at BIGINT NOT NULL, detail JSON NOT NULL, conversation_id TEXT, taint JSON NOT NULL DEFAULT '[]');
CREATE TABLE fd_search (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, conversation_id TEXT NOT NULL, terms TEXT NOT NULL, taint JSON DEFAULT '[]',
    FOREIGN KEY (conversation_id) REFERENCES fd_conversations (id) ON DELETE CASCADE);
CREATE TABLE fd_users (
    team TEXT NOT NULL, id TEXT NOT NULL, name TEXT,
    minute BIGINT NOT NULL, minute_runs BIGINT NOT NULL,
    PRIMARY KEY (team, id));
CREATE TABLE fd_usage (
    team TEXT NOT NULL, day TEXT NOT NULL, user_id TEXT NOT NULL, model TEXT NOT NULL,
    runs BIGINT NOT NULL, input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    PRIMARY KEY (team, day, user_id, model));
CREATE TABLE fd_reviews (
    run_id TEXT NOT NULL, team TEXT NOT NULL, at BIGINT NOT NULL, rating TEXT,
    unchecked BOOLEAN NOT NULL, failed_read BOOLEAN NOT NULL,
    PRIMARY KEY (run_id),
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);
CREATE TABLE fd_relayed_calls (
    id TEXT NOT NULL, run_id TEXT NOT NULL, tool TEXT NOT NULL, arguments TEXT NOT NULL,
    answer TEXT,
    PRIMARY KEY (id),
    FOREIGN KEY (run_id) REFERENCES fd_runs (id) ON DELETE CASCADE);
CREATE VIRTUAL TABLE fd_search_index USING fts5(
    terms, content=fd_search, content_rowid=id, tokenize=ascii, detail=none, columnsize=0,
    prefix='1 2 3 4');
CREATE INDEX fd_conversations_of_user
    ON fd_conversations (team, kind, user_id, status, updated_at, id);
CREATE INDEX fd_conversations_of_team ON fd_conversations (team, kind, status, updated_at, id);
CREATE UNIQUE INDEX fd_conversations_session ON fd_conversations (gateway, session_key);
CREATE INDEX fd_conversations_idle ON fd_conversations (idle_since);
CREATE UNIQUE INDEX fd_runs_in_order ON fd_runs (conversation_id, seq);
CREATE INDEX fd_runs_in_time ON fd_runs (conversation_id, created_at);
CREATE UNIQUE INDEX fd_runs_once ON fd_runs (team, user_id, idempotency_key);
CREATE INDEX fd_leases_queue ON fd_leases (conversation_id, seq);
CREATE INDEX fd_leases_of_user ON fd_leases (team, user_id);
CREATE INDEX fd_leases_of_owner ON fd_leases (owner);
CREATE INDEX fd_files_of_run ON fd_files (run_id);
CREATE INDEX fd_audit_of_team ON fd_audit (team, id);
CREATE UNIQUE INDEX fd_search_of_conversation ON fd_search (conversation_id);
CREATE INDEX fd_runs_versions ON fd_runs (conversation_id, follows, seq, shelved, id);
CREATE INDEX fd_files_of_user ON fd_files (team, user_id, size);
CREATE INDEX fd_reviews_of_team ON fd_reviews (team, at, run_id);
CREATE INDEX fd_relayed_calls_of_run ON fd_relayed_calls (run_id);
CREATE INDEX fd_audit_of_conversation ON fd_audit (conversation_id);
CREATE TRIGGER fd_search_added AFTER INSERT ON fd_search BEGIN
    INSERT INTO fd_search_index (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER fd_search_removed AFTER DELETE ON fd_search BEGIN
    INSERT INTO fd_search_index (fd_search_index, rowid, terms)
    VALUES ('delete', old.id, old.terms);
END;
INSERT INTO fd_version VALUES('0002');
INSERT INTO fd_meta VALUES('device','0000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO fd_conversations VALUES('f7fa417de9704492b6e9','concierge','north','user-1','How were sales?','active',1798803452291,1798803452530,6,'{}',NULL,NULL,NULL,1798803452517,0);
INSERT INTO fd_conversations VALUES('454d3b19b4186eb2aed9','concierge','north','user-1','Hello','archived',1798803452537,1798803452549,2,'{"taint":[]}',NULL,NULL,'The user asked about sales.',NULL,0);
INSERT INTO fd_conversations VALUES('0cb1efd9c40d8545091b','agent','north','user-1','Notes','active',1798803453743,1798803459274,2,'{"agentId":"desk","label":"Notes","metadata":{"ticket":7},"sessionId":"3595d38b-1dab-40cd-924c-68e394885b1e","model":"lab/scripted","modelOverride":null}','','agent:desk:frontdesk:f8ed123abb95f28d3723',NULL,NULL,0);
INSERT INTO fd_conversations VALUES('cb1bed8f0300ba59ae50','concierge','north','user-1','Revenue','active',1799073742337,1799073743960,5,'{"agentId":"","operatorPinned":false,"drewOn":[],"tablesNamed":0,"inherits":{},"forks":[],"label":"Revenue","firstTitle":"Totals?"}',NULL,NULL,NULL,1799073743884,1);
INSERT INTO fd_runs VALUES('1b3630c7d05492e6d8be','f7fa417de9704492b6e9',1,1798803452291,'north','user-1','completed','0',1,'first',1798803452349,'{"type":"done","sources":[{"id":"sales","label":"Sales","href":"/sales","partial":true,"figures":["4,217"]}]}','{"route":"/sales","filters":{"days":7},"timeZone":"Europe/Paris","roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"Europe/Paris\",\"page\":\"/sales\",\"filters\":{\"days\":7}}</context>","taint":["sales"],"model":null,"items":[{"type":"call","id":"call_a86ee168af251ebd64ab","name":"read_sales","arguments":"{}"},{"type":"result","callId":"call_a86ee168af251ebd64ab","output":"{\"partial\":true,\"note\":\"Only 2 rows are here, and 9 matched. Tell the user, and do not present a total or a ranking from it as complete.\",\"columns\":[\"store\",\"revenue\"],\"rows\":[[\"Périgueux\",4217],[\"東京\",980.5]]}"},{"type":"text","text":"Périgueux made **4,217**. 🎉","phase":null}]}','[[0,{"type":"tool","id":"62ffd9a9ca06b7d68474","name":"read_sales","label":"Sales","status":"running","arguments":null,"result":null,"truncated":false}],[0,{"type":"tool","id":"62ffd9a9ca06b7d68474","name":"read_sales","label":"Sales","status":"done","arguments":null,"result":null,"truncated":false}],[0,{"type":"slice","id":"sales","readId":"62ffd9a9ca06b7d68474","label":"Sales","href":"/sales","partial":true,"table":{"columns":["store","revenue"],"rows":[["Périgueux",4217],["東京",980.5]],"total":9,"chart":{"kind":"bar","x":"store","y":["revenue"]}}}]]','How were sales?','Périgueux made **4,217**. 🎉',0,0,NULL);
INSERT INTO fd_runs VALUES('81e3d39c90324d3f1817','f7fa417de9704492b6e9',3,1798803452363,'north','user-1','failed','0',1,NULL,1798803452512,'{"type":"error","code":"MODEL_INCOMPLETE","message":"The model''s stream ended before the answer was complete."}','{"route":null,"filters":null,"timeZone":null,"roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"UTC\"}</context>","taint":["sales"],"model":null}','[]','Fail in the middle','Half',1,0,NULL);
INSERT INTO fd_runs VALUES('5c292177dacb8c937a3c','f7fa417de9704492b6e9',5,1798803452517,'north','user-1','stopped','0',1,NULL,1798803452530,'{"type":"stopped"}','{"route":null,"filters":null,"timeZone":null,"roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"UTC\"}</context>","taint":["sales"],"model":null}','[]','Stop me','Begun.',3,0,NULL);
INSERT INTO fd_runs VALUES('481b36e92e4db2659745','454d3b19b4186eb2aed9',1,1798803452537,'north','user-1','completed','0',1,NULL,1798803452549,'{"type":"done","sources":[]}','{"route":null,"filters":null,"timeZone":null,"roles":["desk:admin","desk:operator"]}','{"note":"<context>{\"today\":\"Friday 2027-01-01\",\"timeZone\":\"UTC\"}</context>","taint":[],"model":null,"items":[{"type":"text","text":"The user asked about sales.","phase":null}]}','[]','Hello','The user asked about sales.',0,0,NULL);
INSERT INTO fd_runs VALUES('672dab32cb7d5ac70bb0','0cb1efd9c40d8545091b',1,1798803453756,'north','user-1','completed','0',1,NULL,1798803459274,'{"type":"done","sources":[]}','{"attachments":[{"id":"3cc40356f03c5410780a","kind":"file","name":"notes.txt","mediaType":"text/plain","size":11,"url":null}]}','{"after":0,"seqs":{"user":1,"assistant":2},"taint":[]}','[[0,{"type":"status","phase":"preparing"}],[0,{"type":"status","phase":"thinking"}]]','Read this','I have read it.',0,0,NULL);
INSERT INTO fd_runs VALUES('00b3d1a6c7db95c61b8a','cb1bed8f0300ba59ae50',1,1799073742590,'north','user-1','completed','0',1,NULL,1799073743842,'{"type":"done","sources":[{"id":"sales","label":"Sales","href":null,"partial":false,"figures":["405"]}],"unchecked":["999"],"figures":[{"text":"405","start":11,"runId":null,"readId":"5545451d9b5fe3da2f4f","row":0,"column":0,"passage":null,"offset":null,"rounded":false},{"text":"999","start":19,"runId":null,"readId":null,"row":null,"column":null,"passage":null,"offset":null,"rounded":false}],"attachments":[]}','{"guarded":false,"checkedAt":0,"files":[{"name":"plan.txt","text":"The plan."}],"route":"/stores","timeZone":"Europe/Paris","roles":["desk:admin","desk:operator"],"attachments":[{"id":"234c1cab4e64cfa543a7","kind":"file","name":"plan.txt","mediaType":"text/plain","size":9}],"sender":{"id":"user-1","name":"User One","operator":false},"masked":false}','{"after":0,"http":false,"seqs":{},"freshStart":false,"note":"<context>{\"today\":\"Monday 2027-01-04\",\"timeZone\":\"Europe/Paris\",\"page\":\"/stores\"}</context>","model":"scripted","items":[{"type":"reasoning","api":"responses","block":{"type":"reasoning","summary":[],"id":"rs_347299e44396e476c7f9","content":[{"type":"reasoning_text","text":"Add them."}]}},{"type":"call","id":"call_1e21c58214c600d4acbc","name":"read_sales","arguments":"{}"},{"type":"result","callId":"call_1e21c58214c600d4acbc","output":"{\"result\":\"r1\",\"columns\":[\"store\",\"revenue\"],\"rowCount\":2,\"rows\":[[\"North\",310],[\"South\",95]]}"},{"type":"call","id":"call_c8e7964889fb23831bd7","name":"compute","arguments":"{\"from\": \"r1\", \"select\": [\"sum(revenue) as revenue\"]}"},{"type":"result","callId":"call_c8e7964889fb23831bd7","output":"{\"result\":\"r2\",\"columns\":[\"revenue\"],\"rowCount\":1,\"rows\":[[405]]}"},{"type":"text","text":"Revenue is 405, or 999 with tax."}],"named":2,"taint":["sales"]}','[[0,{"type":"tool","id":"cf7f3231907b2560e9d0","name":"read_sales","label":"Sales","status":"running","arguments":null,"result":null,"truncated":false}],[0,{"type":"tool","id":"cf7f3231907b2560e9d0","name":"read_sales","label":"Sales","status":"done","arguments":null,"result":null,"truncated":false}],[0,{"type":"slice","id":"sales","readId":"cf7f3231907b2560e9d0","label":"Sales","href":null,"arguments":{},"inWords":"","result":"r1","drewOn":["sales"],"partial":false,"table":{"columns":["store","revenue"],"rows":[["North",310],["South",95]],"types":["text","integer"],"formats":[null,null],"total":2,"chart":null},"text":null,"passages":[]}],[0,{"type":"tool","id":"5545451d9b5fe3da2f4f","name":"compute","label":"Sales","status":"running","arguments":null,"result":null,"truncated":false}],[0,{"type":"tool","id":"5545451d9b5fe3da2f4f","name":"compute","label":"Sales","status":"done","arguments":null,"result":null,"truncated":false}],[0,{"type":"slice","id":"compute","readId":"5545451d9b5fe3da2f4f","label":"Sales","href":null,"arguments":{"from":"r1","select":["sum(revenue) as revenue"]},"inWords":"Revenue = Σ Revenue","result":"r2","drewOn":["sales"],"partial":false,"table":{"columns":["revenue"],"rows":[[405]],"types":["integer"],"formats":[null],"total":1,"chart":null},"text":null,"passages":[]}]]','Totals?','Revenue is 405, or 999 with tax.',0,1,NULL);
INSERT INTO fd_runs VALUES('5177f6fa6eae713b9961','cb1bed8f0300ba59ae50',3,1799073743884,'north','user-1','completed','0',1,NULL,1799073743960,'{"type":"done","sources":[{"id":"sales","label":"Sales","href":null,"partial":false,"figures":["405"]}],"unchecked":["999"],"figures":[{"text":"405","start":11,"runId":null,"readId":"7a1e4f95966d52ed310e","row":0,"column":0,"passage":null,"offset":null,"rounded":false},{"text":"999","start":19,"runId":null,"readId":null,"row":null,"column":null,"passage":null,"offset":null,"rounded":false}],"attachments":[]}','{"guarded":false,"checkedAt":0,"files":[{"name":"plan.txt","text":"The plan."}],"roles":["desk:admin","desk:operator"],"attachments":[{"id":"eca1464ec93bddbbba97","kind":"file","name":"plan.txt","mediaType":"text/plain","size":9}],"sender":{"id":"user-1","name":"User One","operator":false},"masked":false}','{"after":0,"http":false,"seqs":{},"freshStart":false,"note":"<context>{\"today\":\"Monday 2027-01-04\",\"timeZone\":\"UTC\"}</context>","model":"scripted","items":[{"type":"reasoning","api":"responses","block":{"type":"reasoning","summary":[],"id":"rs_b0f34c006409f884c8e6","content":[{"type":"reasoning_text","text":"Add them."}]}},{"type":"call","id":"call_0d534de35f4d65a7da84","name":"read_sales","arguments":"{}"},{"type":"result","callId":"call_0d534de35f4d65a7da84","output":"{\"result\":\"r1\",\"columns\":[\"store\",\"revenue\"],\"rowCount\":2,\"rows\":[[\"North\",310],[\"South\",95]]}"},{"type":"call","id":"call_76b2442148e786436dc0","name":"compute","arguments":"{\"from\": \"r1\", \"select\": [\"sum(revenue) as revenue\"]}"},{"type":"result","callId":"call_76b2442148e786436dc0","output":"{\"result\":\"r2\",\"columns\":[\"revenue\"],\"rowCount\":1,\"rows\":[[405]]}"},{"type":"text","text":"Revenue is 405, or 999 with tax."}],"named":2,"taint":["sales"]}','[[0,{"type":"tool","id":"925b0f58b75217c70a33","name":"read_sales","label":"Sales","status":"running","arguments":null,"result":null,"truncated":false}],[0,{"type":"tool","id":"925b0f58b75217c70a33","name":"read_sales","label":"Sales","status":"done","arguments":null,"result":null,"truncated":false}],[0,{"type":"slice","id":"sales","readId":"925b0f58b75217c70a33","label":"Sales","href":null,"arguments":{},"inWords":"","result":"r1","drewOn":["sales"],"partial":false,"table":{"columns":["store","revenue"],"rows":[["North",310],["South",95]],"types":["text","integer"],"formats":[null,null],"total":2,"chart":null},"text":null,"passages":[]}],[0,{"type":"tool","id":"7a1e4f95966d52ed310e","name":"compute","label":"Sales","status":"running","arguments":null,"result":null,"truncated":false}],[0,{"type":"tool","id":"7a1e4f95966d52ed310e","name":"compute","label":"Sales","status":"done","arguments":null,"result":null,"truncated":false}],[0,{"type":"slice","id":"compute","readId":"7a1e4f95966d52ed310e","label":"Sales","href":null,"arguments":{"from":"r1","select":["sum(revenue) as revenue"]},"inWords":"Revenue = Σ Revenue","result":"r2","drewOn":["sales"],"partial":false,"table":{"columns":["revenue"],"rows":[[405]],"types":["integer"],"formats":[null],"total":1,"chart":null},"text":null,"passages":[]}]]','Total revenue?','Revenue is 405, or 999 with tax.',0,0,'{"rating":"down","comment":"No tax."}');
INSERT INTO fd_files VALUES('3cc40356f03c5410780a','672dab32cb7d5ac70bb0',X'536F6D65206E6F7465732E','north','user-1',11);
INSERT INTO fd_files VALUES('234c1cab4e64cfa543a7','00b3d1a6c7db95c61b8a',X'54686520706C616E2E','north','user-1',9);
INSERT INTO fd_files VALUES('eca1464ec93bddbbba97','5177f6fa6eae713b9961',X'54686520706C616E2E','north','user-1',9);
INSERT INTO fd_notices VALUES(1,'e4f1ac7daecfe813986e','[["concierge","north","user-1","f7fa417de9704492b6e9",null,"1b3630c7d05492e6d8be"]]');
INSERT INTO fd_notices VALUES(2,'e4f1ac7daecfe813986e','[["concierge","north","user-1","f7fa417de9704492b6e9",null,null],["concierge","north","user-1","f7fa417de9704492b6e9",null,"81e3d39c90324d3f1817"],["concierge","north","user-1","f7fa417de9704492b6e9",null,"5c292177dacb8c937a3c"],["concierge","north","user-1","454d3b19b4186eb2aed9",null,"481b36e92e4db2659745"]]');
INSERT INTO fd_notices VALUES(3,'e4f1ac7daecfe813986e','[["concierge","north","user-1","454d3b19b4186eb2aed9",null,null]]');
INSERT INTO fd_notices VALUES(4,'e4f1ac7daecfe813986e','[["agent","north","user-1","0cb1efd9c40d8545091b","agent:desk:frontdesk:f8ed123abb95f28d3723",null]]');
INSERT INTO fd_notices VALUES(5,'e4f1ac7daecfe813986e','[["agent","north","user-1","0cb1efd9c40d8545091b","agent:desk:frontdesk:f8ed123abb95f28d3723","672dab32cb7d5ac70bb0"]]');
INSERT INTO fd_notices VALUES(6,'e4f1ac7daecfe813986e','[["agent","north","user-1","0cb1efd9c40d8545091b","agent:desk:frontdesk:f8ed123abb95f28d3723",null]]');
INSERT INTO fd_notices VALUES(7,'7be15aa1d6a48bfd5e80','[["concierge","north","user-1","cb1bed8f0300ba59ae50",null,"00b3d1a6c7db95c61b8a"]]');
INSERT INTO fd_notices VALUES(8,'7be15aa1d6a48bfd5e80','[["concierge","north","user-1","cb1bed8f0300ba59ae50",null,null],["concierge","north","user-1","cb1bed8f0300ba59ae50",null,"5177f6fa6eae713b9961"]]');
INSERT INTO fd_notices VALUES(9,'7be15aa1d6a48bfd5e80','[["concierge","north","user-1","cb1bed8f0300ba59ae50",null,null]]');
INSERT INTO fd_team_settings VALUES('north','enabledSlices','["sales"]');
INSERT INTO fd_team_settings VALUES('north','persona','"Be brief."');
INSERT INTO fd_team_settings VALUES('north','operatorChat','true');
INSERT INTO fd_audit VALUES(1,'north','user-1','slice.read',1798803452341,'{"slice":"sales","arguments":{},"conversationId":"f7fa417de9704492b6e9"}','f7fa417de9704492b6e9','[]');
INSERT INTO fd_audit VALUES(2,'north','user-1','settings.change',1798803452564,'{"persona":"Be brief.","enabledSlices":["sales"]}',NULL,'[]');
INSERT INTO fd_audit VALUES(3,'north','user-1','settings.change',1798803452579,'{"operatorChat":true}',NULL,'[]');
INSERT INTO fd_audit VALUES(4,'north','user-1','slice.read',1799073742729,'{"slice":"sales","arguments":{},"conversationId":"cb1bed8f0300ba59ae50"}','cb1bed8f0300ba59ae50','[]');
INSERT INTO fd_audit VALUES(5,'north','user-1','slice.read',1799073743913,'{"slice":"sales","arguments":{},"conversationId":"cb1bed8f0300ba59ae50"}','cb1bed8f0300ba59ae50','[]');
INSERT INTO fd_search VALUES(3,'f7fa417de9704492b6e9','§ea57bde54c0184aa §5a2808e91c98ae1a how were sales stop me ¶begun fail in the middle ¶half ¶perigueux ¶made ¶4 ¶217','["sales"]');
INSERT INTO fd_search VALUES(4,'454d3b19b4186eb2aed9','§ea57bde54c0184aa §5a2808e91c98ae1a hello the user asked about sales','[]');
INSERT INTO fd_search VALUES(6,'0cb1efd9c40d8545091b','§ee2d4422ce21b69d §a99c49fce974148d notes read this i have it','[]');
INSERT INTO fd_search VALUES(9,'cb1bed8f0300ba59ae50','§ea57bde54c0184aa §5a2808e91c98ae1a revenue totals total ¶revenue ¶is ¶405 ¶or ¶999 ¶with ¶tax','["sales"]');
INSERT INTO fd_users VALUES('north','user-1','User One',29984562,2);
INSERT INTO fd_usage VALUES('north','2027-01-01','user-1','',5,4104,26,0);
INSERT INTO fd_usage VALUES('north','2027-01-04','user-1','scripted',2,6966,50,0);
INSERT INTO fd_reviews VALUES('00b3d1a6c7db95c61b8a','north',1799073743851,NULL,1,0);
INSERT INTO fd_reviews VALUES('5177f6fa6eae713b9961','north',1799073743976,'down',1,0);
