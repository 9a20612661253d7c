// `toolbay/client`: the gateway's REST API and events, for browsers and Node.

export type {
  ActivityCounts,
  ActivityFilter,
  ActivityFormat,
  ActivityPage,
  CallOutcome,
  RecordedCall,
} from '../../core/activity-wire.js';
export type {
  Approval,
  ApprovalEvent,
  AskChange,
  AskEvent,
  AskList,
  AskOverview,
  Decision,
  PendingApproval,
} from '../../core/approval-wire.js';
export type { Accepted, ToolChange, ToolChangeKind, ToolChangeList, ToolVersion } from '../../core/change-wire.js';
export type { JsonObject } from '../../core/json.js';
export type { ProfileInfo, ProfileInput, ProfileList } from '../../core/profile-wire.js';
export type { Scope } from '../../core/scopes.js';
export type { ViewElement, ViewInputs, ViewNode, ViewPatch, ViewReceipt, ViewSnapshot } from '../../core/view-wire.js';
export type {
  Catalog,
  CatalogTool,
  ChoiceChange,
  ChoiceList,
  ChoiceRow,
  ChoicesEvent,
  ContentBlock,
  GatewayEvents,
  Group,
  GroupDetail,
  GroupStatus,
  Mode,
  Problem,
  Progress,
  Reminder,
  ServerInfo,
  ServerInput,
  SignInStart,
  Source,
  TokenInfo,
  ToolDetail,
  ToolResult,
  Totals,
} from '../../core/wire.js';
export type { ActivityHandlers, ActivityQuery } from './activity.js';
export type { CallOptions, SubmitOptions, Submitted } from './call-tool.js';
export { type Client, type CreatedToken, createClient, type TokenInput } from './create-client.js';
export type { EventHandlers, Subscription } from './event-stream.js';
export { GatewayError } from './gateway-error.js';
export type { ModelApi, Toolset } from './toolset.js';
export type { ClientOptions, GetToken } from './transport.js';
export type { ViewHandlers, ViewLink } from './view-link.js';
