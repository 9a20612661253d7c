// A video's words: from its captions where the page may fetch them, otherwise from YouTube's own transcript panel.
import { createTool } from 'toolbay/page';
import type { Video } from '../messages.js';
import { oneLine } from '../text.js';
import { pollFor } from '../waiting.js';

const WAIT_MS = 8000;
const OPENER = 'ytd-video-description-transcript-section-renderer button';
/** A closed panel may still hold the lines of the video before. */
const OPEN_PANEL = 'ytd-engagement-panel-section-list-renderer[visibility$=EXPANDED]';
const SEGMENTS = `${OPEN_PANEL} :is(transcript-segment-view-model, ytd-transcript-segment-renderer)`;
const SEGMENT_TIME = '.ytwTranscriptSegmentViewModelTimestamp, .segment-timestamp';
const SEGMENT_TEXT = '[role=text], .ytAttributedStringHost, .segment-text';

interface Line {
  seconds: number;
  text: string;
}
type Track = Video['tracks'][number];
type Json3 = { events?: { tStartMs?: number; segs?: { utf8?: string }[] }[] };

/** The language asked for, else the one that is spoken; written captions are preferred to automatic ones. */
function chooseTrack(tracks: readonly Track[], language: string | undefined): Track | undefined {
  const wanted = (language ?? tracks.find(({ kind }) => kind === 'asr')?.languageCode)?.toLowerCase();
  const fitting = tracks.filter(
    ({ languageCode }) => !wanted || `${languageCode.toLowerCase()}-`.startsWith(`${wanted}-`),
  );
  if (language && tracks.length > 0 && fitting.length === 0) {
    const known = [...new Set(tracks.map(({ languageCode }) => languageCode))].join(', ');
    throw new Error(`This video has no captions in "${language}". It has: ${known}.`);
  }
  return fitting.find(({ kind }) => kind !== 'asr') ?? fitting[0];
}

/** Most tracks are empty without the player's proof-of-origin token, so it is copied from the player's last caption request. */
function addressOf(track: Track, video: Video): URL | undefined {
  const url = new URL(track.baseUrl, location.href);
  if (url.origin !== location.origin) return undefined;
  url.searchParams.set('fmt', 'json3');
  if (!/xp[ev]/.test(url.searchParams.getAll('exp').join())) return url;
  const players = performance
    .getEntriesByType('resource')
    .filter(({ name }) => name.startsWith(`${location.origin}/api/timedtext?`))
    .map(({ name }) => new URL(name).searchParams)
    .findLast((query) => query.get('v') === video.id && query.has('pot'));
  for (const [key, value] of players ?? []) if (/^(potc?|c)$/.test(key)) url.searchParams.set(key, value);
  return players && url;
}

async function fetchCaptions(url: URL, signal: AbortSignal): Promise<Line[]> {
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(WAIT_MS)]) });
    const { events = [] }: Json3 = await response.json();
    return events
      .map(({ tStartMs = 0, segs = [] }) => ({
        seconds: Math.floor(tStartMs / 1000),
        text: oneLine(segs.map(({ utf8 = '' }) => utf8).join(''), 2000),
      }))
      .filter(({ text }) => text);
  } catch {
    return [];
  }
}

function readSegment(segment: Element): Line {
  const clock = segment.querySelector(SEGMENT_TIME)?.textContent ?? '';
  const seconds = clock.split(/[:.]/).reduce((sum, part) => sum * 60 + (Number(part) || 0), 0);
  return { seconds, text: oneLine(segment.querySelector(SEGMENT_TEXT)?.textContent, 2000) };
}

async function readPanel(signal: AbortSignal): Promise<Line[]> {
  const count = (): number => document.querySelectorAll(SEGMENTS).length;
  if (count() === 0) {
    // The description is drawn after the player.
    const opener = await pollFor(() => document.querySelector<HTMLElement>(OPENER) ?? undefined, WAIT_MS, signal);
    opener?.click();
    if (opener) await pollFor(() => count() || undefined, WAIT_MS, signal);
  }
  // A long list is drawn in parts.
  for (let seen = 0; seen < count(); ) {
    seen = count();
    await pollFor(() => count() > seen || undefined, 300, signal);
  }
  return [...document.querySelectorAll(SEGMENTS)].map(readSegment).filter(({ text }) => text);
}

function formatTime(seconds: number): string {
  const twoDigits = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0');
  const minutes =
    seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}`;
  return `${minutes}:${twoDigits(seconds)}`;
}

/** Cuts only between two seconds, so that the next part neither repeats nor skips a line. */
function excerpt(lines: readonly Line[], fromSeconds: number, maxChars: number): string[] {
  const shown: string[] = [];
  let room = maxChars;
  let last: number | undefined;
  for (const { seconds, text } of lines.filter((line) => line.seconds >= fromSeconds)) {
    const line = `[${formatTime(seconds)}] ${text}`;
    room -= line.length + 1;
    if (room < 0 && seconds > (last ?? seconds)) return [...shown, `[Cut. Pass fromSeconds ${seconds} for more.]`];
    shown.push(line);
    last = seconds;
  }
  return shown.length > 0 ? shown : [`[Nothing is said after ${formatTime(fromSeconds)}.]`];
}

export const readTranscript = createTool<{ video: Video; language?: string; fromSeconds?: number; maxChars?: number }>({
  name: 'readTranscript',
  description: "Reads this page's video's transcript.",
  async handler({ video, language, fromSeconds = 0, maxChars = 30_000 }, { signal }) {
    if (video.id && video.tracks.length === 0) throw new Error('This video has no captions, so it has no transcript.');
    const track = chooseTrack(video.tracks, language);
    const url = track && addressOf(track, video);
    const captions = url ? await fetchCaptions(url, signal) : [];
    const lines = captions.length > 0 ? captions : await readPanel(signal);
    if (lines.length === 0) {
      throw new Error(
        'YouTube gave no transcript. Ask the user to turn captions on or press "Show transcript", and try again.',
      );
    }
    const made = track?.kind === 'asr' ? ', made automatically' : '';
    const source = captions.length > 0 ? `${track?.languageCode}${made}` : "as chosen in the page's transcript panel";
    const heading = [`Title: ${oneLine(video.title ?? document.title, 300)}`, `Language: ${source}`, ''];
    return [...heading, ...excerpt(lines, fromSeconds, maxChars)].join('\n');
  },
});
