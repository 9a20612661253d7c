/** Text with `{placeholders}`, or one such text for each plural form of `{count}`. */
export type Message = string | ({ other: string } & Partial<Record<Intl.LDMLPluralRule, string>>);

export type Values = Record<string, string | number | undefined>;

/** Every string of the elements, by key. An element that is not part of the picker adds its own keys here. */
// biome-ignore lint/suspicious/noEmptyInterface: filled by declaration merging
export interface Strings {}

/** The keys of an element's English strings, for adding to `Strings`. */
export type StringsOf<Defaults> = { [Key in keyof Defaults]: Message };

const formats = new Map<string, [Intl.NumberFormat, Intl.PluralRules]>();

function formatsOf(lang: string): [Intl.NumberFormat, Intl.PluralRules] {
  let found = formats.get(lang);
  try {
    found ??= [new Intl.NumberFormat(lang), new Intl.PluralRules(lang)];
  } catch {
    // The page's `lang` is not a language tag.
    found = formatsOf('en');
  }
  formats.set(lang, found);
  return found;
}

/** Numbers follow `lang`, and plural forms the language that the message is written in. */
export function translate(message: Message, values: Values, lang: string, messageLang = lang): string {
  const text =
    typeof message === 'string'
      ? message
      : (message[formatsOf(messageLang)[1].select(Number(values.count))] ?? message.other);
  return text.replace(/{(\w+)}/g, (placeholder, key: string) => {
    const value = values[key] ?? placeholder;
    return typeof value === 'number' ? formatsOf(lang)[0].format(value) : value;
  });
}
