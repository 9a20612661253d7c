import { answerJob } from '../../../kernel/threads/answer-job.js';
import { readPage } from './read-page.js';

answerJob(readPage);
