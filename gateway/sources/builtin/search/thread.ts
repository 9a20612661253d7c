import { answerJob } from '../threads/answer-job.js';
import { readPage } from './read-page.js';

await answerJob(readPage);
