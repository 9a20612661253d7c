import type {
  boolean,
  ConvertCustomConfig,
  getTableConfig,
  index,
  PgBigInt53BuilderInitial,
  PgCustomColumnBuilder,
  PgSchema,
  primaryKey,
} from 'drizzle-orm/pg-core';

type CustomColumn<Data> = PgCustomColumnBuilder<ConvertCustomConfig<string, { data: Data; driverData: string }>>;

/**
 * What a table is defined with. Each database has an implementation, so one definition serves both. As with queries,
 * the types are PostgreSQL's. A column without a name takes its field's.
 */
export interface SchemaBuilder {
  readonly table: PgSchema<'toolbay'>['table'];
  readonly index: typeof index;
  readonly primaryKey: typeof primaryKey;
  readonly getTableConfig: typeof getTableConfig;
  /** Any string, compared byte by byte. */
  text(name?: string): CustomColumn<string>;
  /** Any safe integer. */
  integer(name?: string): PgBigInt53BuilderInitial<string>;
  boolean(name?: string): ReturnType<typeof boolean<string>>;
  /** Stored as JSON text. Give it its type with `$type`. */
  json(name?: string): CustomColumn<unknown>;
}
