// The SDK's zod tries `new Function` as it builds its schemas, which a strict CSP reports as a violation although the
// error is caught. So this is imported before the SDK.
import { config } from 'zod/v4/core';

config({ jitless: true });
