import type { Limits } from './types.js';

const MEBIBYTE = 1024 * 1024;
const SECOND = 1000;
const MINUTE = 60 * SECOND;

export const DEFAULT_LIMITS: Limits = {
  requestBytes: 16 * MEBIBYTE,
  resultBytes: 64 * MEBIBYTE,
  toolsPerServer: 20_000,
  serversPerUser: 100,
  choicesPerUser: 100_000,
  profilesPerUser: 10_000,
  profileChoicesPerUser: 1_000_000,
  sessionsPerUser: 200,
  streamsPerUser: 100,
  callsPerSecond: 200,
  callsInFlight: 100,
  callTimeoutMs: 5 * MINUTE,
  approvalsPerUser: 25,
  approvalWaitMs: 5 * MINUTE,
  approvalUnseenMs: 45 * SECOND,
  approvalKeepMs: 15 * MINUTE,
  connectTimeoutMs: MINUTE,
  firstListWaitMs: 3 * SECOND,
  sessionIdleMs: 24 * 60 * MINUTE,
  upstreamIdleMs: 30 * MINUTE,
  drainMs: 10 * SECOND,
  heartbeatMs: 15 * SECOND,
};

/** In local mode there is no other user to protect from a busy one. */
export const LOCAL_LIMITS: Limits = { ...DEFAULT_LIMITS, callsPerSecond: 1_000_000, callsInFlight: 10_000 };
