/** Where an engine's page keeps its results, as CSS selectors. */
export interface ResultLayout {
  /** A result's title. It is, holds or lies in the link. */
  title: string;
  /** The box around one result. */
  box: string;
  snippet: string;
  /** Boxes that are no results. */
  advert?: string;
}

const ENGINES: readonly (ResultLayout & { page: RegExp })[] = [
  {
    page: /^https:\/\/(www\.)?google\.(com|(com?\.)?[a-z]{2}|cat)\/search\?/,
    title: '#rso a h3',
    box: '.vt6azd, .Ww4FFb, .MjjYud',
    snippet: '.VwiC3b, [data-sncf]',
    advert: '[data-text-ad], .related-question-pair',
  },
  {
    page: /^https:\/\/(www\.|cn\.)?bing\.com\/search\?/,
    title: '.b_algo h2',
    box: '.b_algo',
    snippet: '.b_caption p, p',
    advert: '.b_ad',
  },
  {
    page: /^https:\/\/(\w+\.)?duckduckgo\.com\/\?(.*&)?q=/,
    title: '[data-testid=result] [data-testid=result-title-a]',
    box: '[data-testid=result]',
    snippet: '[data-result=snippet]',
  },
];

/** For any other engine: headings that are links. */
export const DEFAULT_LAYOUT: ResultLayout = {
  title: 'a :is(h2, h3), :is(h2, h3):has(a)',
  box: 'li, article',
  snippet: 'p',
  advert: 'nav, header, footer, aside',
};

export function findLayout(url: string): ResultLayout | undefined {
  return ENGINES.find(({ page }) => page.test(url));
}
