/** `#/product/zz-plant` is the page `product` with an id; `#/?q=fern` is the front page with a search. */
export interface Route {
  page: string;
  id?: string;
  query: string;
}

export function currentRoute(): Route {
  const [, path = '', search = ''] = /^#?\/?([^?]*)(.*)$/s.exec(location.hash) ?? [];
  const [page = '', id] = path.split('/');
  return { page, id, query: new URLSearchParams(search).get('q') ?? '' };
}

export function searchLink(query: string): string {
  return query ? `#/?${new URLSearchParams({ q: query })}` : '#/';
}
