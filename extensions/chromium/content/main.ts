// Injected into a tab, in a world apart from the page's scripts, when a tool is first used there.
import { IN_PAGE_TOOLS } from '../in-page-tools.js';
import { HAS_CONTENT_SCRIPT, type Job } from '../messages.js';
import { readSearchResults } from './search-results.js';
import { readTranscript } from './transcript.js';

function listenForJobs(): void {
  const tools = [...IN_PAGE_TOOLS, readSearchResults, readTranscript];
  const running = new Map<string, AbortController>();
  chrome.runtime.onMessage.addListener((job: Job, _sender, answer) => {
    if ('cancel' in job) return void running.get(job.cancel)?.abort();
    const controller = new AbortController();
    running.set(job.id, controller);
    tools
      .find(({ name }) => name === job.run)
      ?.run(job.args, { user: '', signal: controller.signal, progress() {} })
      .then(answer)
      .finally(() => running.delete(job.id));
    return true;
  });
}

// Two calls that arrive together both inject it, and two listeners would click twice.
if (!(Symbol.for(HAS_CONTENT_SCRIPT) in globalThis)) {
  Reflect.set(globalThis, Symbol.for(HAS_CONTENT_SCRIPT), true);
  listenForJobs();
}
