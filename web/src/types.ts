// Generated from the Python models by scripts/web_types.py. Do not edit.

export interface Accepted {
  runId: string;
  status: "queued" | "running" | "completed" | "stopped" | "failed" | "interrupted";
  conversationId: string | null;
  sessionKey: string | null;
}

export interface Agent {
  id: string;
  name: string;
  capabilities: string[];
}

export interface Approval {
  id: string;
  command: string;
  cwd: string | null;
  agentId: string | null;
  sessionKey: string | null;
  decisions: ("allow-once" | "allow-always" | "deny")[];
  expiresAt: string;
}

export interface ApprovalList {
  approvals: Approval[];
}

export interface Asking {
  id: string;
  sessionKey: string | null;
  expiresAt: string;
  questions: Question[];
}

export interface AskingList {
  questions: Asking[];
}

export interface Attachment {
  id: string | null;
  kind: "image" | "file";
  name: string;
  mediaType: string;
  size: number | null;
  url: string | null;
}

export interface AttachmentInput {
  kind?: "image" | "file" | null;
  sourceType?: "base64" | "url" | null;
  name?: string | null;
  mediaType?: string | null;
  data?: string | null;
  url?: string | null;
}

export interface AuditEntry {
  id: number;
  at: string;
  userId: string;
  userName: string | null;
  action: string;
  detail: Record<string, unknown>;
  ownerName: string | null;
  hidden: boolean;
}

export interface AuditPage {
  entries: AuditEntry[];
  nextCursor: string | null;
}

export interface Bootstrap {
  plugin: Product;
  agents: Agent[];
  models: Model[];
  methods: string[];
  fileLimits: FileLimits;
  sessions?: Session[] | null;
}

export interface Catalog {
  agents: Agent[];
  models: Model[];
}

export interface Chart {
  kind: "bar" | "line";
  x: string;
  y: string[];
}

export interface Command {
  name: string;
  description: string;
  takesArguments: boolean;
}

export interface CommandList {
  commands: Command[];
}

export interface Composed {
  text: string;
}

export interface ConciergeConfig {
  persona?: string | null;
  model?: string | null;
  enabledSlices?: string[] | null;
}

export interface ConciergeQuestion {
  message: string;
  conversationId?: string | null;
  route?: string | null;
  filters?: Record<string, unknown> | null;
  timeZone?: string | null;
  idempotencyKey?: string | null;
  attachments?: AttachmentInput[] | null;
  editOf?: string | null;
  retryOf?: string | null;
  after?: string | null;
}

export interface ConfigReply {
  persona: string | null;
  model: string | null;
  enabledSlices: string[] | null;
  defaultModel: string | null;
  slices: SliceInfo[];
  team: string;
  users: number;
}

export interface Context {
  appName: string | null;
  repoPath: string | null;
  directoryPath: string | null;
  extraInstructions: string | null;
}

export interface ConversationDetail {
  id: string;
  title: string;
  status: "active" | "archived";
  pinned: boolean;
  summary: string | null;
  summaryHidden: boolean;
  userId: string;
  userName: string | null;
  createdAt: string;
  updatedAt: string;
  messages: Message[];
  nextBefore: string | null;
}

export interface ConversationInfo {
  id: string;
  title: string;
  status: "active" | "archived";
  pinned: boolean;
  summary: string | null;
  summaryHidden: boolean;
  userId: string;
  userName: string | null;
  createdAt: string;
  updatedAt: string;
}

export interface ConversationList {
  conversations: ConversationInfo[];
  nextCursor: string | null;
}

export interface CreateParams {
  appUserId?: string | null;
  agentId: string;
  model?: string | null;
  firstMessage?: string | null;
  title?: string | null;
  metadata?: Record<string, unknown> | null;
  sessionKey?: string | null;
  send?: boolean;
  idempotencyKey?: string | null;
}

export interface Csrf {
  cookie: string;
  header?: string;
}

export interface Delta {
  type: "delta";
  text: string;
}

export interface Done {
  type: "done";
  sources: Source[];
  unchecked: string[];
  figures: Figure[];
  attachments: Attachment[];
}

export interface Erased {
  conversations: number;
  files: number;
  auditEntries: number;
  gatewaySessions: string[];
}

export interface ErrorReply {
  error: string;
  code: "VALIDATION_ERROR" | "UNAUTHENTICATED" | "FORBIDDEN" | "FEATURE_DISABLED" | "AGENT_NOT_ALLOWED" | "NOT_FOUND" | "METHOD_NOT_ALLOWED" | "CONFLICT" | "USER_CHANGED" | "PAYLOAD_TOO_LARGE" | "RATE_LIMITED" | "INTERNAL_ERROR" | "STORE_UNAVAILABLE" | "SIGN_IN_UNAVAILABLE" | "INTERRUPTED" | "REPLY_TOO_LONG" | "AGENT_FAILED" | "MODEL_UNCONFIGURED" | "MODEL_UNAUTHORIZED" | "MODEL_RATE_LIMITED" | "MODEL_UNREACHABLE" | "MODEL_INCOMPLETE" | "MODEL_FAILED" | "OPENCLAW_UNCONFIGURED" | "OPENCLAW_UNREACHABLE" | "OPENCLAW_TIMEOUT" | "OPENCLAW_UNAUTHORIZED" | "OPENCLAW_NOT_FOUND" | "OPENCLAW_UPSTREAM_ERROR" | "OPENCLAW_REQUEST_FAILED";
  field: string | null;
}

export interface Failed {
  type: "error";
  code: "VALIDATION_ERROR" | "UNAUTHENTICATED" | "FORBIDDEN" | "FEATURE_DISABLED" | "AGENT_NOT_ALLOWED" | "NOT_FOUND" | "METHOD_NOT_ALLOWED" | "CONFLICT" | "USER_CHANGED" | "PAYLOAD_TOO_LARGE" | "RATE_LIMITED" | "INTERNAL_ERROR" | "STORE_UNAVAILABLE" | "SIGN_IN_UNAVAILABLE" | "INTERRUPTED" | "REPLY_TOO_LONG" | "AGENT_FAILED" | "MODEL_UNCONFIGURED" | "MODEL_UNAUTHORIZED" | "MODEL_RATE_LIMITED" | "MODEL_UNREACHABLE" | "MODEL_INCOMPLETE" | "MODEL_FAILED" | "OPENCLAW_UNCONFIGURED" | "OPENCLAW_UNREACHABLE" | "OPENCLAW_TIMEOUT" | "OPENCLAW_UNAUTHORIZED" | "OPENCLAW_NOT_FOUND" | "OPENCLAW_UPSTREAM_ERROR" | "OPENCLAW_REQUEST_FAILED";
  message: string;
}

export interface Features {
  operatorChat: boolean;
  agentChat: boolean;
  concierge: boolean;
  mcp: boolean;
}

export interface Feedback {
  rating: "up" | "down";
  comment: string | null;
}

export interface Figure {
  text: string;
  start: number;
  runId: string | null;
  readId: string | null;
  row: number | null;
  column: number | null;
  passage: number | null;
  offset: number | null;
  rounded: boolean;
}

export interface FileLimits {
  count: number;
  fileBytes: number;
  imageBytes: number;
  totalBytes: number;
}

export interface GatewayMessage {
  id: string;
  role: "user" | "assistant";
  content: string | TextPart[];
  createdAt: string;
  status: "queued" | "running" | "completed" | "stopped" | "failed" | "interrupted";
  runId: string | null;
  seq: number | null;
  attachments: Attachment[];
  context: Context | null;
  tools: Tool[];
  reads: SliceRead[];
  sources: Source[];
  unchecked: string[];
  figures: Figure[];
  error: Failed | null;
  truncated: boolean;
  sender: Sender | null;
  hidden: boolean;
  feedback: Feedback | null;
  versions: string[];
  freshStart: boolean;
  timestamp: number;
  __openclaw: Position;
}

export interface GatewayStatus {
  configured: boolean;
  enabled: boolean;
  reachable: boolean;
  label: string;
  defaultSession: string | null;
  message: string;
  runtime: Runtime | null;
  transport: "socket" | "http" | null;
  homeSession: string;
  fileLimits: FileLimits;
}

export interface History {
  session: Session;
  items: HistoryItem[];
  messages: GatewayMessage[];
  pending: Message[];
  order: string[];
  hasMore: boolean;
  nextCursor?: string | null;
}

export interface HistoryItem {
  seq: number;
  message: GatewayMessage;
}

export interface Job {
  id: string;
  name: string;
  enabled: boolean;
  schedule: string;
  agentId: string | null;
  nextRunAt: string | null;
  lastRunAt: string | null;
  lastStatus: string | null;
}

export interface JobList {
  jobs: Job[];
}

export interface Me {
  id: string;
  name: string | null;
  team: string;
  admin: boolean;
  auditor: boolean;
  canSignOut: boolean;
  csrf: Csrf | null;
  features: Features;
  suggestions: string[];
  contexts: Context[];
  notice: string | null;
  messageChars: number;
}

export interface Message {
  id: string;
  role: "user" | "assistant";
  content: string;
  createdAt: string;
  status: "queued" | "running" | "completed" | "stopped" | "failed" | "interrupted";
  runId: string | null;
  seq: number | null;
  attachments: Attachment[];
  context: Context | null;
  tools: Tool[];
  reads: SliceRead[];
  sources: Source[];
  unchecked: string[];
  figures: Figure[];
  error: Failed | null;
  truncated: boolean;
  sender: Sender | null;
  hidden: boolean;
  feedback: Feedback | null;
  versions: string[];
  freshStart: boolean;
}

export interface MessagePage {
  configured: boolean;
  reachable: boolean;
  sessionId: string;
  messages: Message[];
  nextBefore: string | null;
  session: OperatorSession | null;
  live: boolean;
}

export interface Model {
  id: string;
  name: string;
  provider: string;
}

export interface ModelUsage {
  runs: number;
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  model: string | null;
}

export interface NewSession {
  key?: string | null;
  agentId?: string | null;
  title?: string | null;
  model?: string | null;
}

export interface OperatorSend {
  message?: string | null;
  idempotencyKey?: string | null;
  attachments?: AttachmentInput[] | null;
  retryOf?: string | null;
  mayFork?: boolean;
  editOf?: string | null;
  timeZone?: string | null;
  route?: string | null;
  filters?: Record<string, unknown> | null;
  context?: Context | null;
}

export interface OperatorSession {
  id: string;
  title: string;
  label: string | null;
  status: string;
  lastMessageAt: string | null;
  agentId: string | null;
  model: string | null;
  archived: boolean;
  pinned: boolean;
  owner: Owner | null;
  snippet: string | null;
}

export interface Option {
  label: string;
  description: string | null;
}

export interface Owner {
  id: string;
  name: string | null;
}

export interface Passage {
  title: string;
  text: string;
  href: string | null;
}

export interface Position {
  seq: number;
  id: string;
}

export interface Product {
  id: string;
  name: string;
  version: string;
}

export interface Question {
  id: string;
  header: string;
  question: string;
  options: Option[];
  multiSelect: boolean;
}

export interface Review {
  runId: string;
  kind: "operator" | "agent" | "concierge";
  conversationId: string | null;
  sessionKey: string | null;
  userId: string;
  userName: string | null;
  reasons: ("up" | "down" | "unchecked" | "failedRead")[];
  question: Message;
  answer: Message;
}

export interface ReviewPage {
  reviews: Review[];
  nextCursor: string | null;
}

export interface Runtime {
  sessionsCount: number;
  version: string | null;
}

export interface SendParams {
  message?: string | null;
  idempotencyKey?: string | null;
  attachments?: AttachmentInput[] | null;
  retryOf?: string | null;
  mayFork?: boolean;
  editOf?: string | null;
  timeZone?: string | null;
  route?: string | null;
  filters?: Record<string, unknown> | null;
  appUserId?: string | null;
  sessionKey: string;
  senderId?: string | null;
  senderName?: string | null;
  senderEmail?: string | null;
}

export interface Sender {
  id: string;
  name: string | null;
  operator: boolean;
}

export interface Session {
  sessionKey: string;
  sessionId: string | null;
  label: string | null;
  displayName: string;
  modelOverride: string | null;
  model: string | null;
  modelProvider: string | null;
  updatedAt: number;
  agentId: string | null;
  appUserId: string;
  archived: boolean;
  pinned: boolean;
  metadata: Record<string, unknown> | null;
}

export interface SessionList {
  configured: boolean;
  reachable: boolean;
  label: string;
  defaultSession: string | null;
  sessions: OperatorSession[];
  hasMore: boolean;
  error?: string | null;
}

export interface SessionPage {
  sessions: Session[];
  nextCursor?: string | null;
}

export interface SessionPayload {
  session: Session;
}

export interface SessionReply {
  session: OperatorSession;
}

export interface SliceInfo {
  id: string;
  label: string;
  href: string | null;
  description: string;
  role: string | null;
}

export interface SliceList {
  slices: SliceInfo[];
  fileLimits: FileLimits;
}

export interface SliceRead {
  type: "slice";
  id: string;
  readId: string;
  label: string;
  href: string | null;
  arguments: Record<string, unknown>;
  inWords: string;
  result: string | null;
  drewOn: string[];
  partial: boolean;
  table: TableData | null;
  text: string | null;
  passages: Passage[];
}

export interface Snapshot {
  type: "snapshot";
  text: string;
  marks: (Status | Tool | SliceRead)[];
}

export interface Source {
  id: string;
  label: string;
  href: string | null;
  partial: boolean;
  figures: string[];
}

export interface Start {
  type: "start";
  runId: string;
  conversationId: string | null;
  sessionKey: string | null;
}

export interface Status {
  type: "status";
  phase: "queued" | "preparing" | "thinking" | "retrying" | "reconnecting";
}

export interface Stopped {
  type: "stopped";
}

export interface Subagent {
  id: string;
  title: string;
  status: string;
  agentId: string | null;
  sessionKey: string | null;
  startedAt: string | null;
  endedAt: string | null;
}

export interface SubagentList {
  subagents: Subagent[];
}

export interface TableData {
  columns: string[];
  rows: ((string | number | boolean | null)[])[];
  types: ("text" | "integer" | "decimal" | "float" | "boolean" | "date" | "datetime" | "time" | "interval")[];
  formats: ("money" | "percent" | "id" | null)[];
  total: number | null;
  chart: Chart | null;
}

export interface TextPart {
  type: "text";
  text: string;
}

export interface Tool {
  type: "tool";
  id: string;
  name: string;
  label: string | null;
  status: "running" | "done" | "failed";
  arguments: string | null;
  result: string | null;
  truncated: boolean;
}

export interface UsageReport {
  usage: UsageRow[];
  models: ModelUsage[];
}

export interface UsageRow {
  runs: number;
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  day: string;
  userId: string;
  userName: string | null;
}

export interface User {
  id: string;
  name: string | null;
}

export interface UserList {
  users: User[];
}

export type RunEvent = Start | Delta | Status | Tool | SliceRead | Snapshot | Done | Stopped | Failed;
