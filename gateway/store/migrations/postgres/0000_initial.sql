CREATE TABLE "toolbay"."acceptances" (
	"user_id" text COLLATE "C" NOT NULL,
	"source" text COLLATE "C" NOT NULL,
	"tool" text COLLATE "C" NOT NULL,
	"fingerprint" text COLLATE "C" NOT NULL,
	"definition" text COLLATE "C" NOT NULL,
	CONSTRAINT "acceptances_user_id_source_tool_pk" PRIMARY KEY("user_id","source","tool")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."baseline_tools" (
	"digest" text COLLATE "C" NOT NULL,
	"tool" text COLLATE "C" NOT NULL,
	"fingerprint" text COLLATE "C" NOT NULL,
	"definition" text COLLATE "C" NOT NULL,
	CONSTRAINT "baseline_tools_digest_tool_pk" PRIMARY KEY("digest","tool")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."baselines" (
	"user_id" text COLLATE "C" NOT NULL,
	"source" text COLLATE "C" NOT NULL,
	"digest" text COLLATE "C" NOT NULL,
	CONSTRAINT "baselines_user_id_source_pk" PRIMARY KEY("user_id","source")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."calls" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"shard" bigint NOT NULL,
	"count" bigint NOT NULL,
	"size" bigint NOT NULL,
	"lines" text COLLATE "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."choices" (
	"user_id" text COLLATE "C" NOT NULL,
	"profile" text COLLATE "C" DEFAULT '' NOT NULL,
	"group_id" text COLLATE "C" NOT NULL,
	"tool" text COLLATE "C" NOT NULL,
	"enabled" boolean NOT NULL,
	CONSTRAINT "choices_user_id_profile_group_id_tool_pk" PRIMARY KEY("user_id","profile","group_id","tool")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."listings" (
	"key" text COLLATE "C" PRIMARY KEY NOT NULL,
	"address_digest" text COLLATE "C" NOT NULL,
	"listing" text COLLATE "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."locks" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"holder" text COLLATE "C" NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."parcels" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"sealed" text COLLATE "C" NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."policies" (
	"org" text COLLATE "C" PRIMARY KEY NOT NULL,
	"policy" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."profiles" (
	"user_id" text COLLATE "C" NOT NULL,
	"name" text COLLATE "C" NOT NULL,
	"mode" text COLLATE "C" NOT NULL,
	"unlisted" boolean NOT NULL,
	"size" bigint NOT NULL,
	CONSTRAINT "profiles_user_id_name_pk" PRIMARY KEY("user_id","name")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."reminders" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"message" text COLLATE "C" NOT NULL,
	"due_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."replicas" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"keys" text NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."revisions" (
	"user_digest" text COLLATE "C" PRIMARY KEY NOT NULL,
	"revision" bigint NOT NULL,
	"mode" text COLLATE "C" NOT NULL,
	"active_profile" text COLLATE "C" DEFAULT '' NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."servers" (
	"owner" text COLLATE "C" NOT NULL,
	"id" text COLLATE "C" NOT NULL,
	"sealed" text COLLATE "C" NOT NULL,
	CONSTRAINT "servers_owner_id_pk" PRIMARY KEY("owner","id")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."sessions" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"state" text NOT NULL,
	"used_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."shared_profiles" (
	"org" text COLLATE "C" PRIMARY KEY NOT NULL,
	"profiles" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "toolbay"."spending" (
	"user_id" text COLLATE "C" NOT NULL,
	"ends_at" bigint NOT NULL,
	"tokens" bigint NOT NULL,
	CONSTRAINT "spending_user_id_ends_at_pk" PRIMARY KEY("user_id","ends_at")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."tokens" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"hash" text COLLATE "C" NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"org" text COLLATE "C",
	"roles" text NOT NULL,
	"scopes" text NOT NULL,
	"name" text COLLATE "C",
	"profile" text COLLATE "C",
	"created_at" bigint NOT NULL,
	"expires_at" bigint,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "toolbay"."users" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"org" text COLLATE "C",
	"disabled" boolean NOT NULL,
	"seen_at" bigint
);
--> statement-breakpoint
CREATE TABLE "toolbay"."vault" (
	"owner" text COLLATE "C" NOT NULL,
	"id" text COLLATE "C" NOT NULL,
	"sealed" text COLLATE "C" NOT NULL,
	"version" bigint NOT NULL,
	"expires_at" bigint,
	CONSTRAINT "vault_owner_id_pk" PRIMARY KEY("owner","id")
);
--> statement-breakpoint
CREATE INDEX "acceptances_by_source" ON "toolbay"."acceptances" USING btree ("source");--> statement-breakpoint
CREATE INDEX "baselines_by_digest" ON "toolbay"."baselines" USING btree ("digest");--> statement-breakpoint
CREATE INDEX "baselines_by_source" ON "toolbay"."baselines" USING btree ("source");--> statement-breakpoint
CREATE INDEX "calls_by_shard" ON "toolbay"."calls" USING btree ("shard","id");--> statement-breakpoint
CREATE INDEX "reminders_by_user" ON "toolbay"."reminders" USING btree ("user_id","due_at");--> statement-breakpoint
CREATE INDEX "sessions_by_user" ON "toolbay"."sessions" USING btree ("user_id","used_at");--> statement-breakpoint
CREATE INDEX "sessions_by_use" ON "toolbay"."sessions" USING btree ("used_at");--> statement-breakpoint
CREATE INDEX "tokens_by_user" ON "toolbay"."tokens" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "users_by_org" ON "toolbay"."users" USING btree ("org","id");--> statement-breakpoint
CREATE INDEX "vault_by_expiry" ON "toolbay"."vault" USING btree ("expires_at");