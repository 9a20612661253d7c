CREATE TABLE `acceptances` (
	`user_id` text NOT NULL,
	`source` text NOT NULL,
	`tool` text NOT NULL,
	`fingerprint` text NOT NULL,
	`definition` text NOT NULL,
	PRIMARY KEY(`user_id`, `source`, `tool`)
);
--> statement-breakpoint
CREATE INDEX `acceptances_by_source` ON `acceptances` (`source`);--> statement-breakpoint
CREATE TABLE `baseline_tools` (
	`digest` text NOT NULL,
	`tool` text NOT NULL,
	`fingerprint` text NOT NULL,
	`definition` text NOT NULL,
	PRIMARY KEY(`digest`, `tool`)
);
--> statement-breakpoint
CREATE TABLE `baselines` (
	`user_id` text NOT NULL,
	`source` text NOT NULL,
	`digest` text NOT NULL,
	PRIMARY KEY(`user_id`, `source`)
);
--> statement-breakpoint
CREATE INDEX `baselines_by_digest` ON `baselines` (`digest`);--> statement-breakpoint
CREATE INDEX `baselines_by_source` ON `baselines` (`source`);--> statement-breakpoint
CREATE TABLE `calls` (
	`id` text PRIMARY KEY NOT NULL,
	`shard` integer NOT NULL,
	`count` integer NOT NULL,
	`size` integer NOT NULL,
	`lines` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `calls_by_shard` ON `calls` (`shard`,`id`);--> statement-breakpoint
CREATE TABLE `choices` (
	`user_id` text NOT NULL,
	`profile` text DEFAULT '' NOT NULL,
	`group_id` text NOT NULL,
	`tool` text NOT NULL,
	`enabled` integer NOT NULL,
	PRIMARY KEY(`user_id`, `profile`, `group_id`, `tool`)
);
--> statement-breakpoint
CREATE TABLE `listings` (
	`key` text PRIMARY KEY NOT NULL,
	`address_digest` text NOT NULL,
	`listing` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `locks` (
	`name` text PRIMARY KEY NOT NULL,
	`holder` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `policies` (
	`org` text PRIMARY KEY NOT NULL,
	`policy` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `profiles` (
	`user_id` text NOT NULL,
	`name` text NOT NULL,
	`mode` text NOT NULL,
	`unlisted` integer NOT NULL,
	`size` integer NOT NULL,
	PRIMARY KEY(`user_id`, `name`)
);
--> statement-breakpoint
CREATE TABLE `reminders` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`message` text NOT NULL,
	`due_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `reminders_by_user` ON `reminders` (`user_id`,`due_at`);--> statement-breakpoint
CREATE TABLE `revisions` (
	`user_digest` text PRIMARY KEY NOT NULL,
	`revision` integer NOT NULL,
	`mode` text NOT NULL,
	`active_profile` text DEFAULT '' NOT NULL
);
--> statement-breakpoint
CREATE TABLE `servers` (
	`owner` text NOT NULL,
	`id` text NOT NULL,
	`sealed` text NOT NULL,
	PRIMARY KEY(`owner`, `id`)
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`state` text NOT NULL,
	`used_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sessions_by_user` ON `sessions` (`user_id`,`used_at`);--> statement-breakpoint
CREATE INDEX `sessions_by_use` ON `sessions` (`used_at`);--> statement-breakpoint
CREATE TABLE `shared_profiles` (
	`org` text PRIMARY KEY NOT NULL,
	`profiles` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `spending` (
	`user_id` text NOT NULL,
	`ends_at` integer NOT NULL,
	`tokens` integer NOT NULL,
	PRIMARY KEY(`user_id`, `ends_at`)
);
--> statement-breakpoint
CREATE TABLE `tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`user_id` text NOT NULL,
	`org` text,
	`roles` text NOT NULL,
	`scopes` text NOT NULL,
	`name` text,
	`profile` text,
	`created_at` integer NOT NULL,
	`expires_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);--> statement-breakpoint
CREATE INDEX `tokens_by_user` ON `tokens` (`user_id`);--> statement-breakpoint
CREATE TABLE `users` (
	`id` text PRIMARY KEY NOT NULL,
	`org` text,
	`disabled` integer NOT NULL,
	`seen_at` integer
);
--> statement-breakpoint
CREATE INDEX `users_by_org` ON `users` (`org`,`id`);--> statement-breakpoint
CREATE TABLE `vault` (
	`owner` text NOT NULL,
	`id` text NOT NULL,
	`sealed` text NOT NULL,
	`version` integer NOT NULL,
	`expires_at` integer,
	PRIMARY KEY(`owner`, `id`)
);
--> statement-breakpoint
CREATE INDEX `vault_by_expiry` ON `vault` (`expires_at`);