import { signToken } from '../../gateway/index.js';
import { SECRET as secret } from '../support/gateway.js';

/** Options for a gateway with more than one user. */
export const MANY_USERS = { auth: { secret } };

export const tokenFor = async (user: string): Promise<string> =>
  signToken({ secret, user, scopes: ['read', 'switch', 'call'] });
