import { IssuerMismatchError, OAuthError, RegistrationRejectedError } from '@modelcontextprotocol/client';
import { GatewayError } from '../../../../kernel/errors.js';

/** An OAuth error's code. Its description is left out, because it may repeat a secret. */
export function describeCode(code: unknown): string {
  return typeof code === 'string' && /^[a-z_]{1,40}$/.test(code) ? code : 'an unknown error';
}

function causeOf(error: unknown): string {
  if (error instanceof IssuerMismatchError) return 'The answer names another issuer than the one that was asked.';
  if (error instanceof RegistrationRejectedError) {
    return `The provider refused to register the gateway (HTTP ${error.status}). Give the server an "oauth.clientId".`;
  }
  if (error instanceof OAuthError) return `The provider answered ${describeCode(error.code)}.`;
  const status = /^HTTP \d{3}/.exec((error as Error).message)?.[0];
  return status ? `The provider answered ${status}.` : "The provider's answer is not what OAuth describes.";
}

/** What went wrong in one of the SDK's OAuth functions, whose own messages quote whole responses. */
export function explainOAuthFailure(doing: string, error: unknown): GatewayError {
  const known = error instanceof TypeError ? error.cause : error;
  if (known instanceof GatewayError) return new GatewayError(known.code, `${doing} failed. ${known.message}`);
  return new GatewayError('upstream_failed', `${doing} failed. ${causeOf(error)}`);
}
