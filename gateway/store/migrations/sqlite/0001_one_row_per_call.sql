-- Format 1 kept a second's calls in one row, as lines of fields with tabs between them:
--   user, org, client, token, tool, outcome, cause, timings, sealed arguments
-- The timings are two numbers for each call of the line: the millisecond in which it ended, and its duration. A line
-- whose outcome is "lost" has there the number of calls that could not be recorded.
-- Each call keeps the id that the API gave it, in base 36: the second (the first 7 digits of its row's id), the
-- millisecond, the rest of its row's id, the number of its line, and its index in that line.
ALTER TABLE `calls` RENAME TO `packed_calls`;
--> statement-breakpoint
CREATE TABLE `calls` (
	`id` text PRIMARY KEY NOT NULL,
	`ended_at` integer NOT NULL,
	`user_id` text NOT NULL,
	`org` text,
	`client` text NOT NULL,
	`token_id` text,
	`tool` text NOT NULL,
	`group_id` text,
	`outcome` text NOT NULL,
	`cause` text,
	`duration_ms` integer NOT NULL,
	`sealed_arguments` text
);
--> statement-breakpoint
CREATE TABLE `lost_calls` (
	`id` text PRIMARY KEY NOT NULL,
	`noted_at` integer NOT NULL,
	`count` integer NOT NULL
);
--> statement-breakpoint
CREATE TEMP TABLE base36 (n integer PRIMARY KEY, digits text NOT NULL UNIQUE);
--> statement-breakpoint
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1295)
INSERT INTO base36
SELECT n, substr('0123456789abcdefghijklmnopqrstuvwxyz', n / 36 + 1, 1) || substr('0123456789abcdefghijklmnopqrstuvwxyz', n % 36 + 1, 1)
FROM numbers;
--> statement-breakpoint
-- SQLite cannot split text, so a row is rewritten as a JSON array of lines, each an array of fields. Backslashes are
-- spelled \u005c first, so that every \t and \n that is left is a separator.
CREATE TEMP VIEW packed_lines AS
SELECT packed.id, packed.second_at, line.key AS number, line.value AS fields
FROM (
	SELECT id, lines, 1000 * (
		(SELECT n FROM base36 WHERE digits = '0' || substr(id, 1, 1)) * 1296 * 1296 * 1296 +
		(SELECT n FROM base36 WHERE digits = substr(id, 2, 2)) * 1296 * 1296 +
		(SELECT n FROM base36 WHERE digits = substr(id, 4, 2)) * 1296 +
		(SELECT n FROM base36 WHERE digits = substr(id, 6, 2))
	) AS second_at
	FROM packed_calls
) AS packed,
	json_each('[[' || replace(replace(replace(json_quote(packed.lines), '\\', '\u005c'), '\t', '","'), '\n', '"],["') || ']]') AS line
WHERE line.value <> '[""]';
--> statement-breakpoint
CREATE TEMP TABLE unpacked_lines AS
SELECT substr(id, 1, 7) AS id_start, substr(id, 8) || (SELECT digits FROM base36 WHERE n = number) AS id_rest, second_at,
	fields ->> 0 AS user_id, fields ->> 1 AS org, fields ->> 2 AS client, fields ->> 3 AS token_id, fields ->> 4 AS tool,
	fields ->> 5 AS outcome, fields ->> 6 AS cause, fields ->> 7 AS timings, fields ->> 8 AS sealed
FROM packed_lines;
--> statement-breakpoint
DROP VIEW packed_lines;
--> statement-breakpoint
DROP TABLE `packed_calls`;
--> statement-breakpoint
INSERT INTO `lost_calls`
SELECT id_start || '00' || id_rest || '00', second_at, timings FROM unpacked_lines WHERE outcome = 'lost';
--> statement-breakpoint
-- The timings are read as a JSON array, in which each millisecond has an even index and its duration follows it.
INSERT INTO `calls`
SELECT id_start || (SELECT digits FROM base36 WHERE n = ms.value) || id_rest || (SELECT digits FROM base36 WHERE n = ms.key / 2),
	second_at + ms.value, user_id, nullif(org, ''), client, nullif(token_id, ''), tool, NULL, outcome, nullif(cause, ''),
	ms.json ->> (ms.key + 1), nullif(sealed, '')
FROM unpacked_lines, json_each('[' || timings || ']') AS ms
WHERE outcome <> 'lost' AND ms.key % 2 = 0;
--> statement-breakpoint
DROP TABLE unpacked_lines;
--> statement-breakpoint
DROP TABLE base36;
--> statement-breakpoint
CREATE INDEX `calls_by_user` ON `calls` (`user_id`,`id`);
