import { createTool, type Tool } from '../../../../core/create-tool.js';
import type { Config } from '../../../config/types.js';
import { JobThreads } from '../../../kernel/threads/job-threads.js';
import type { Pdf, PdfJob } from './pdf/write-pdf.js';
import { TEMPLATES } from './templates.js';

const MAX_MARKDOWN_LENGTH = 200_000;
const MAX_TITLE_LENGTH = 200;
const MAX_FILE_NAME_LENGTH = 60;
const TIMEOUT_MS = 30_000;

function fileNameOf(title = ''): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['report'];
  return `${[...words.join('-')].slice(0, MAX_FILE_NAME_LENGTH).join('')}.pdf`;
}

/** The `reports` pack: outlines to fill in, and Markdown made into a PDF. */
export function createReportTools({ fonts = [] }: Config['reports'] = {}): Tool[] {
  const shared = {
    category: 'Reports',
    context: 'workflow',
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  const threads = new JobThreads<PdfJob, Pdf>({
    script: 'reports/pdf/thread.js',
    activity: 'Making the PDF',
    timeoutMs: TIMEOUT_MS,
  });

  const getReportTemplate = createTool<{ type?: keyof typeof TEMPLATES }>({
    ...shared,
    name: 'getReportTemplate',
    title: 'Get a report template',
    description: 'Get a report’s outline in Markdown. Replace what is in square brackets, then pass it to generatePDF.',
    inputSchema: { type: 'object', properties: { type: { enum: Object.keys(TEMPLATES), default: 'research' } } },
    handler: ({ type = 'research' }) => TEMPLATES[type],
  });

  const generatePDF = createTool<{ markdown: string; title?: string; pageSize?: PdfJob['pageSize'] }>({
    ...shared,
    name: 'generatePDF',
    title: 'Make a PDF',
    description:
      'Make a PDF of Markdown: headings, lists, tables, code, quotes and links. Images are left out. ' +
      'Characters that cannot be printed are refused by name.',
    inputSchema: {
      type: 'object',
      properties: {
        markdown: { type: 'string', pattern: '\\S', maxLength: MAX_MARKDOWN_LENGTH },
        title: { type: 'string', maxLength: MAX_TITLE_LENGTH, description: 'Default: the first heading.' },
        pageSize: { enum: ['A4', 'Letter'], default: 'A4' },
      },
      required: ['markdown'],
    },
    async handler({ markdown, title, pageSize = 'A4' }, context) {
      const pdf = await threads.run({ markdown, title, pageSize, fonts }, context);
      const fileName = fileNameOf(pdf.title);
      const summary = { fileName, pages: pdf.pages, bytes: pdf.bytes.length, imagesLeftOut: pdf.imagesLeftOut };
      const resource = {
        uri: `report:///${encodeURIComponent(fileName)}`,
        mimeType: 'application/pdf',
        blob: Buffer.from(pdf.bytes).toString('base64'),
      };
      return {
        content: [
          { type: 'text', text: JSON.stringify(summary) },
          { type: 'resource', resource },
        ],
        structuredContent: summary,
      };
    },
  });

  return [generatePDF, getReportTemplate];
}
