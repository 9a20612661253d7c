// Sorts pages into groups without a model: by a word that titles share across sites, and otherwise by site.

/** Common in English titles, and no topic. Words of under four letters never count, unless in capitals or in CJK. */
const STOP_WORDS = `about after also before best blog could does free from guide have here home index inbox into just latest
  like login make more most need news official online over page pages results search should sign site some than that their
  them then there these they this untitled using website welcome were what when where which while will with without would your`;

export interface Page {
  title?: string;
  url?: string;
}

export interface Cluster<Member> {
  title: string;
  members: Member[];
}

function siteOf({ url = '' }: Page): string | undefined {
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, '') : undefined;
}

function findTopics<Member extends Page>(sites: ReadonlyMap<Member, string>): Cluster<Member>[] {
  const stopWords = new Set(STOP_WORDS.split(/\s+/));
  const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
  const byWord = new Map<string, Cluster<Member>>();
  for (const [page, site] of sites) {
    // A page with no title goes by its address.
    const title = page.title?.includes(site) && !page.title.includes(' ') ? '' : (page.title ?? '');
    for (const { segment } of segmenter.segment(title.slice(0, 300))) {
      const word = segment.toLowerCase();
      const isTopic = /^(\p{L}[\p{L}\p{M}\d]{3,}|\p{Lu}{3}|[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]{2,})$/u.test(
        segment,
      );
      if (!isTopic || stopWords.has(word)) continue;
      const key = word.replace(/(?<=[^s])s$/, '');
      const topic = byWord.get(key) ?? { title: segment.replace(/^./u, (first) => first.toUpperCase()), members: [] };
      byWord.set(key, topic);
      if (topic.members.at(-1) !== page) topic.members.push(page);
    }
  }
  return [...byWord.values()].sort((a, b) => b.members.length - a.members.length);
}

/** Each web page is in at most one cluster, and a cluster has at least two. The largest topics choose first. */
export function cluster<Member extends Page>(
  pages: readonly Member[],
  by: 'topic' | 'site' = 'topic',
): Cluster<Member>[] {
  const left = new Map<Member, string>();
  for (const page of pages) {
    const site = siteOf(page);
    if (site) left.set(page, site);
  }
  const clusters: Cluster<Member>[] = [];
  for (const { title, members: candidates } of by === 'topic' ? findTopics(left) : []) {
    const members = candidates.filter((page) => left.has(page));
    // What only one site's titles share is mostly that site's name.
    if (new Set(members.map((page) => left.get(page))).size < 2) continue;
    clusters.push({ title, members });
    for (const page of members) left.delete(page);
  }
  const bySite = new Map<string, Member[]>();
  for (const [page, site] of left) if (!bySite.get(site)?.push(page)) bySite.set(site, [page]);
  for (const [title, members] of bySite) if (members.length > 1) clusters.push({ title, members });
  return clusters;
}
