import { createTool, type Tool } from 'toolbay/page';
import type { Video } from '../../messages.js';
import { objectSchema, READS } from './schemas.js';
import { openActivePage, type ToolSettings } from './tool-settings.js';

interface PlayerResponse {
  videoDetails?: { videoId?: string; title?: string };
  captions?: { playerCaptionsTracklistRenderer?: { captionTracks?: Video['tracks'] } };
}

function videoIdOf(address: string): string | undefined {
  const { hostname, pathname, searchParams } = new URL(address);
  if (!/^((www|m)\.)?youtube\.com$/.test(hostname)) return undefined;
  return pathname === '/watch'
    ? (searchParams.get('v') ?? undefined)
    : /^\/(?:shorts|live|embed)\/([\w-]+)/.exec(pathname)?.[1];
}

/** Runs in the page's world. YouTube changes videos without loading a page, so what it loaded with may be stale. */
function readPlayer(id: string): Video {
  type Player = Element & { getPlayerResponse?(): PlayerResponse | undefined };
  const players = [...document.querySelectorAll<Player>('#movie_player, #shorts-player')];
  const responses: (PlayerResponse | undefined)[] = [
    ...players.map((player) => player.getPlayerResponse?.()),
    Reflect.get(globalThis, 'ytInitialPlayerResponse'),
  ];
  const response = responses.find((one) => one?.videoDetails?.videoId === id);
  const tracks = response?.captions?.playerCaptionsTracklistRenderer?.captionTracks ?? [];
  return {
    id: response && id,
    title: response?.videoDetails?.title,
    tracks: tracks.map(({ baseUrl, languageCode, kind }) => ({ baseUrl, languageCode, kind })),
  };
}

export function createTranscriptTool(settings: ToolSettings): Tool {
  return createTool({
    name: 'getYouTubeTranscript',
    title: "Read a video's transcript",
    description: 'Gives the transcript, with times, of the YouTube video that is open in the active tab.',
    category: 'Utilities',
    annotations: { ...READS, openWorldHint: true },
    inputSchema: objectSchema({
      language: {
        type: 'string',
        minLength: 2,
        maxLength: 20,
        description: 'Such as "en". By default, the one spoken.',
      },
      fromSeconds: { type: 'integer', minimum: 0, description: 'Where to start, or to go on after a cut.' },
      maxChars: { type: 'integer', minimum: 100, maximum: 200_000, description: 'Default 30000.' },
    }),
    async handler(args, { signal }) {
      const page = await openActivePage(settings);
      const id = videoIdOf(page.url);
      if (!id) throw new Error('The active tab shows no YouTube video. Open one with navigateTo or switchTabs.');
      const video = (await page.evaluate('MAIN', readPlayer, id)) ?? { tracks: [] };
      return page.run('readTranscript', { ...args, video }, signal);
    },
  });
}
