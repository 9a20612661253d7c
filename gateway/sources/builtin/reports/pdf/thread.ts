import { answerJob } from '../../../../kernel/threads/answer-job.js';
import { writePdf } from './write-pdf.js';

answerJob(writePdf);
