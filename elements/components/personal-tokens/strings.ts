import type { StringsOf } from '../../strings/translate.js';

export const TOKEN_STRINGS = {
  accessLoading: 'Loading tokens…',
  accessNone: 'No tokens yet. Create one for an MCP client or a script.',
  accessNeedsGateway: 'Tokens are kept by a gateway. Give this element a “gateway” attribute.',
  accessUnnamed: 'Token {id}',
  accessCreatedOn: 'Created {date}',
  accessExpiresOn: 'Expires {date}',
  accessExpiredOn: 'Expired {date}',
  accessLasting: 'Never expires',
  accessRevoke: 'Revoke',
  accessRevokeLabel: 'Revoke {name}',
  accessConfirm: 'Whatever uses “{name}” will stop working.',
  accessKeep: 'Keep',
  accessRevoked: 'Revoked {name}.',
  accessCreated: 'Copy “{name}” now. It is not shown again.',
  accessSecret: 'Your new token',
  accessSecretHint: 'Send it as “Authorization: Bearer …”.',
  accessCopy: 'Copy',
  accessCopied: 'Copied',
  accessCopyByHand: 'The token is selected. Copy it with your keyboard.',
  accessDone: 'Done',
  accessName: 'New token’s name',
  accessNameHint: 'What will use it.',
  accessLifetime: 'Expires',
  accessDays: { one: 'In {count} day', other: 'In {count} days' },
  accessNever: 'Never',
  accessScopes: 'It may',
  accessNoScope: 'Choose at least one thing that the token may do.',
  accessCreate: 'Create token',
  accessCreating: 'Creating…',
  accessToRead: 'See tools',
  accessToCall: 'Call tools',
  accessToSwitch: 'Switch tools',
  accessToManage: 'Manage servers and tokens',
  accessToApprove: 'Answer approvals',
  accessToPublish: 'Share a page’s tools',
  accessToExtension: 'Act as the browser extension',
};

declare module '../../strings/translate.js' {
  interface Strings extends StringsOf<typeof TOKEN_STRINGS> {}
}
