import { createTool, type Tool } from 'toolbay/page';
import { messageOf } from '../../text.js';
import { pollFor, withTimeout } from '../../waiting.js';
import type { OpenPage } from '../open-page.js';
import { describeTab } from '../tabs.js';
import { READS } from './schemas.js';
import { openActivePage, type ToolSettings } from './tool-settings.js';

/** Model APIs scale larger pictures down, or refuse them. */
const MAX_EDGE = 2000;
const QUALITY = 80;
const WAIT_MS = 10_000;
/** The browser takes two pictures a second. */
const QUOTA_MS = 500;

async function shrink(dataUrl: string): Promise<string> {
  const picture = await createImageBitmap(await (await fetch(dataUrl)).blob());
  const scale = MAX_EDGE / Math.max(picture.width, picture.height);
  if (scale >= 1) return dataUrl;
  const canvas = new OffscreenCanvas(Math.round(picture.width * scale), Math.round(picture.height * scale));
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = 'high';
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const blob = await canvas.convertToBlob({ type: 'image/jpeg', quality: QUALITY / 100 });
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** The browser pictures whatever is in front, so a picture counts only if that is the same page before and after. */
async function capture(settings: ToolSettings): Promise<{ page: OpenPage; dataUrl: string } | undefined> {
  const page = await openActivePage(settings);
  try {
    const taking = chrome.tabs.captureVisibleTab(page.tab.windowId, { format: 'jpeg', quality: QUALITY });
    const dataUrl = await withTimeout(WAIT_MS, 'it took too long', taking);
    return (await openActivePage(settings)).documentId === page.documentId ? { page, dataUrl } : undefined;
  } catch (error) {
    const why = messageOf(error);
    if (!/quota|readback failed/i.test(why))
      throw new Error(`No picture could be taken. Is the window minimised? (${why})`);
    return new Promise((resolve) => setTimeout(() => resolve(undefined), QUOTA_MS));
  }
}

export function createTakeScreenshot(settings: ToolSettings): Tool {
  return createTool({
    name: 'takeScreenshot',
    title: 'Take a screenshot',
    description: 'Gives a picture of what the active tab shows. For its text, readPageContent is cheaper.',
    category: 'Page Content',
    annotations: READS,
    async handler(_args, { signal }) {
      const taken = await pollFor(() => capture(settings), WAIT_MS, signal);
      if (!taken)
        throw new Error('No picture could be taken: the tab is hidden or keeps changing, or too many were asked for.');
      const [, data] = (await shrink(taken.dataUrl)).split(',');
      const text = JSON.stringify(describeTab(taken.page.tab));
      return {
        content: [
          { type: 'image', mimeType: 'image/jpeg', data },
          { type: 'text', text },
        ],
      };
    },
  });
}
