import { isJsonObject } from '../../../core/json.js';
import { ConfigError, Reporter } from '../findings.js';
import { platformFolders } from '../locations.js';
import { describeFindings, readDocument } from './document.js';
import { expandSettings } from './expander.js';
import { IgnoredKeys } from './ignored-keys.js';
import { productOf } from './products/index.js';
import { Resolver } from './resolver.js';

/** Only the data folder: enough to find a running gateway, without the variables that the rest may need. */
export async function loadDataFolder(file: string): Promise<string> {
  const document = await readDocument(file);
  const resolver = await new Resolver(file, process.env).loadDotEnvs();
  let given = isJsonObject(document.value) ? document.value : {};
  const product = productOf(file, given);
  // Every window runs a `toolbay stdio`, so the schemas load only when they must tell whose key `data` is.
  if (product.name !== 'toolbay' && given.data !== undefined) {
    const { pickSettings } = await import('./own-settings.js');
    given = pickSettings(given, product, new Reporter(), new IgnoredKeys()).given;
  }
  const reporter = new Reporter();
  const { data } = expandSettings({ data: given.data }, reporter, resolver);
  if (reporter.findings.length > 0) throw new ConfigError(describeFindings(document, reporter.findings));
  return typeof data === 'string' ? data : platformFolders().data;
}
