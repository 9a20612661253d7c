-- Format 1 kept a second's calls in one row, as lines of fields with tabs between them:
--   user, org, client, token, tool, outcome, cause, timings, sealed arguments
-- The timings are two numbers for each call of the line: the millisecond in which it ended, and its duration. A line
-- whose outcome is "lost" has there the number of calls that could not be recorded.
-- Each call keeps the id that the API gave it, in base 36: the second (the first 7 digits of its row's id), the
-- millisecond, the rest of its row's id, the number of its line, and its index in that line.
ALTER TABLE "toolbay"."calls" RENAME TO "packed_calls";
--> statement-breakpoint
ALTER INDEX "toolbay"."calls_pkey" RENAME TO "packed_calls_pkey";
--> statement-breakpoint
CREATE TABLE "toolbay"."calls" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"ended_at" bigint NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"org" text COLLATE "C",
	"client" text COLLATE "C" NOT NULL,
	"token_id" text COLLATE "C",
	"tool" text COLLATE "C" NOT NULL,
	"group_id" text COLLATE "C",
	"outcome" text COLLATE "C" NOT NULL,
	"cause" text COLLATE "C",
	"duration_ms" bigint NOT NULL,
	"sealed_arguments" text COLLATE "C"
);
--> statement-breakpoint
CREATE TABLE "toolbay"."lost_calls" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"noted_at" bigint NOT NULL,
	"count" bigint NOT NULL
);
--> statement-breakpoint
WITH packed AS MATERIALIZED (
	SELECT id, lines, digits, (
		SELECT sum((strpos(digits, substr(id, place, 1)) - 1) * 36::numeric ^ (7 - place)) FROM generate_series(1, 7) AS place
	)::bigint * 1000 AS second_at
	FROM "toolbay"."packed_calls", (VALUES ('0123456789abcdefghijklmnopqrstuvwxyz')) AS base36 (digits)
), unpacked_lines AS MATERIALIZED (
	SELECT digits, second_at, string_to_array(line, chr(9)) AS fields, left(id, 7) AS id_start,
		substr(id, 8) || substr(digits, (number::int - 1) / 36 + 1, 1) || substr(digits, (number::int - 1) % 36 + 1, 1) AS id_rest
	FROM packed, unnest(string_to_array(lines, chr(10))) WITH ORDINALITY AS lines (line, number)
	WHERE line <> ''
), losses AS (
	INSERT INTO "toolbay"."lost_calls"
	SELECT id_start || '00' || id_rest || '00', second_at, fields[8]::bigint FROM unpacked_lines WHERE fields[6] = 'lost'
)
INSERT INTO "toolbay"."calls"
SELECT id_start || substr(digits, timing[1]::int / 36 + 1, 1) || substr(digits, timing[1]::int % 36 + 1, 1) || id_rest ||
		substr(digits, (number::int - 1) / 36 + 1, 1) || substr(digits, (number::int - 1) % 36 + 1, 1),
	second_at + timing[1]::int, fields[1], nullif(fields[2], ''), fields[3], nullif(fields[4], ''), fields[5], NULL, fields[6],
	nullif(fields[7], ''), timing[2]::bigint, nullif(fields[9], '')
FROM unpacked_lines, regexp_matches(fields[8], '([0-9]+),([0-9]+)', 'g') WITH ORDINALITY AS timings (timing, number)
WHERE fields[6] <> 'lost';
--> statement-breakpoint
DROP TABLE "toolbay"."packed_calls";
--> statement-breakpoint
CREATE INDEX "calls_by_user" ON "toolbay"."calls" USING btree ("user_id","id");
--> statement-breakpoint
ANALYZE "toolbay"."calls";
