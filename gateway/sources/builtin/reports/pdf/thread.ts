import { answerJob } from '../../threads/answer-job.js';
import { writePdf } from './write-pdf.js';

await answerJob(writePdf);
