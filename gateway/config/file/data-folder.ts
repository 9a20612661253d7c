import { isJsonObject } from '../../../core/json.js';
import { platformFolders } from '../locations.js';
import { ConfigError, Place } from '../place.js';
import { describeFindings, readDocument } from './document.js';
import { expandSettings } from './expansion.js';
import { ForeignKeys } from './foreign-keys.js';
import { productOf } from './products/index.js';
import { Surroundings } from './surroundings.js';

/** Only the data folder: enough to find a running gateway, without the variables that the rest may need. */
export async function loadDataFolder(file: string): Promise<string> {
  const document = await readDocument(file);
  const surroundings = await new Surroundings(file, process.env).loadDotEnvs();
  let given = isJsonObject(document.value) ? document.value : {};
  const product = productOf(file, given);
  // Every window runs a `toolbay stdio`, so the schemas load only when they must tell whose key `data` is.
  if (product.name !== 'toolbay' && given.data !== undefined) {
    const { pickSettings } = await import('./own-settings.js');
    given = pickSettings(given, product, new Place(), new ForeignKeys()).given;
  }
  const place = new Place();
  const { data } = expandSettings({ data: given.data }, place, surroundings);
  if (place.findings.length > 0) throw new ConfigError(describeFindings(document, place.findings));
  return typeof data === 'string' ? data : platformFolders().data;
}
