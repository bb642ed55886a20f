BEGIN TRANSACTION;
CREATE TABLE alert_channels (
	"key" TEXT NOT NULL, 
	space TEXT, 
	seen_at DOUBLE NOT NULL, 
	failures_sent INTEGER DEFAULT '0' NOT NULL, 
	all_sent INTEGER DEFAULT '0' NOT NULL, 
	tried_at DOUBLE DEFAULT '0' NOT NULL, 
	replica TEXT, 
	PRIMARY KEY ("key")
);
INSERT INTO "alert_channels" VALUES('80c88b36346819fa3d5a81acaff0b295',NULL,1.79940960019900059695e+09,1,1,1.79940961036244201657e+09,NULL);
CREATE TABLE alert_states (
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failing BOOLEAN NOT NULL, 
	streak BIGINT NOT NULL, 
	noted_at DOUBLE NOT NULL, 
	run INTEGER NOT NULL, 
	failed_at DOUBLE NOT NULL, 
	cause TEXT NOT NULL, 
	PRIMARY KEY (space, name)
);
INSERT INTO "alert_states" VALUES('default','cleanup-2fa31c1b0d',1,1,1.7994096002394485474e+09,2,1799204401.53392,'fault: Le disque est plein à 100 %.');
CREATE TABLE alerts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	happened_at DOUBLE NOT NULL, 
	noted_at DOUBLE NOT NULL
);
INSERT INTO "alerts" VALUES(1,'default','cleanup-2fa31c1b0d','failing','fault: Le disque est plein à 100 %.',1799204401.53392,1.7994096002394485474e+09);
CREATE TABLE answering (
	worker_id INTEGER NOT NULL, 
	PRIMARY KEY (worker_id)
);
INSERT INTO "answering" VALUES(2);
INSERT INTO "answering" VALUES(3);
CREATE TABLE failure_starts (
	id INTEGER NOT NULL, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	run INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE operations (
	id TEXT NOT NULL, 
	idempotency_key TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	action TEXT NOT NULL, 
	resource_uid TEXT NOT NULL, 
	generation BIGINT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT operations_key UNIQUE (idempotency_key)
);
INSERT INTO "operations" VALUES('op-02669ba52cfc43b3b747af96f9cdc551','4d5dd3db-e49f-435a-9463-09c3eee77af8','f1c210e960f23024e90a7956e5628895f5e1a46ce4587e2aab5e54599ff9c710','create','343121c643764cb1a9a2ad2daa8cbc71',1,1.79906401141402029998e+09);
INSERT INTO "operations" VALUES('op-ba1a728b91774333ba1b84daef86541c','203c398f-81d5-41e5-91bc-8ad4966306c4','1f7988a72fd391a9a2784dbd60d364840b913bd30378949aeda793f7fbc78588','create','0a2c06b252f04fe08513a13322d4b768',1,1.79906401146132564547e+09);
INSERT INTO "operations" VALUES('op-82953c7b6f1d4cacace11d4bc53718a2','edc03145-7efe-48f3-8616-1561bde6dbbd','8cf1d36bf4b44557e2ba95b68f6b41d3310f47295cfd92009350a72c2ee8aaaf','create','d541a55ed0e54d1a86e068c6c8db96c0',1,1.79906401151433587067e+09);
INSERT INTO "operations" VALUES('op-6e761e40641d411f8c61d07a6d5ca7d3','252e3bc3-90cf-440a-9620-c53df43c8cdb','ed1a9468df4d1ab688269ac213c7d5ca9584ee2d019dc1a4d71bc4df54a0febd','create','2a482e60ffe8437db2f723f747467b4d',1,1.79906401155753540993e+09);
INSERT INTO "operations" VALUES('op-43e3ce81e4cd4f129de98eb78089109a','74532218-a872-440f-860b-94e99d85096a','d5ec39c5ccea1849d34915cfa127fe860ac76311e5d8eae8bcb468a2cbae3656','create','24755910c8fa4ff0a598a7a7a4f3e7e5',1,1.79906401166338157648e+09);
INSERT INTO "operations" VALUES('op-af2ee5ba833d4a4ab468885edb86ad37','dcc0142b-fe25-43e8-824f-fde1f9d87d62','10d7dae3d6075a5b7d02ce973e0a5a64f1ae4c9249f9e07fe6a68d58e52286a6','create','25c612f5c1cf49b395a27f6196c3cbf8',1,1.79906401173176765445e+09);
INSERT INTO "operations" VALUES('op-73e4273d7dc540409454e29c22fc2ea7','77d61a8f-8042-4e85-aa27-ed690fb32fc8','e3f06a37447ae26f44dfd4b293d6ff5d21171a40ed1517f6bd94806900aea0db','create','679df3d8dccf4e9b8ae5d246bad59401',1,1.79906401177165579802e+09);
INSERT INTO "operations" VALUES('op-de295264862d4e608bb589d431160dbb','42c62eb3-2650-4094-8f81-26ef709b8a26','27effb412ccc6155569515d741b02b65566db36618dc335aa8f36c87c1c438e1','create','ca838adb9146462d9f1f45cea3e08c14',1,1.79906401180181312561e+09);
CREATE TABLE pauses (
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	paused_by TEXT NOT NULL, 
	reason TEXT, 
	paused_at DOUBLE NOT NULL, 
	until DOUBLE, 
	has_run BOOLEAN NOT NULL, 
	freed_at DOUBLE, 
	PRIMARY KEY (space, name)
);
INSERT INTO "pauses" VALUES('default','poll','on-call','Moving house',1799409601.0,NULL,0,NULL);
CREATE TABLE replicas (
	id TEXT NOT NULL, 
	beats BIGINT NOT NULL, 
	beat_at DOUBLE NOT NULL, zone_rules TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE resources (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uid TEXT NOT NULL, 
	form TEXT NOT NULL, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	generation BIGINT NOT NULL, 
	spec TEXT NOT NULL, 
	last_operation TEXT NOT NULL, owner TEXT, 
	CONSTRAINT resources_uid UNIQUE (uid), 
	CONSTRAINT resources_name UNIQUE (space, name)
);
INSERT INTO "resources" VALUES(1,'343121c643764cb1a9a2ad2daa8cbc71','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-02669ba52cfc43b3b747af96f9cdc551','{"id":"1cf2f5236fc324a4","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO "resources" VALUES(2,'0a2c06b252f04fe08513a13322d4b768','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','jobs-f696b99ff9',1,'{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}','op-ba1a728b91774333ba1b84daef86541c','{"id":"26242367cbed4cc8","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO "resources" VALUES(3,'d541a55ed0e54d1a86e068c6c8db96c0','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-82953c7b6f1d4cacace11d4bc53718a2','{"id":"f7552f48c4b266c4","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO "resources" VALUES(4,'2a482e60ffe8437db2f723f747467b4d','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"343121c643764cb1a9a2ad2daa8cbc71"},"cron":"30 6 * * 1"}','op-6e761e40641d411f8c61d07a6d5ca7d3','{"id":"bffa155f2f4c1c84","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO "resources" VALUES(5,'24755910c8fa4ff0a598a7a7a4f3e7e5','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"d541a55ed0e54d1a86e068c6c8db96c0"},"cron":"0 3 * * *"}','op-43e3ce81e4cd4f129de98eb78089109a','{"id":"07d34243101a3624","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO "resources" VALUES(6,'25c612f5c1cf49b395a27f6196c3cbf8','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"d541a55ed0e54d1a86e068c6c8db96c0"},"cron":"0 0 30 2 *"}','op-af2ee5ba833d4a4ab468885edb86ad37','{"id":"095b3bca0e5f8308","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO "resources" VALUES(7,'679df3d8dccf4e9b8ae5d246bad59401','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/','default','poll',1,'{"worker":{"resourceUid":"0a2c06b252f04fe08513a13322d4b768"},"cron":"*/5 * * 6 1-5"}','op-73e4273d7dc540409454e29c22fc2ea7','{"id":"091be8e94320572c","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO "resources" VALUES(8,'ca838adb9146462d9f1f45cea3e08c14','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','report',1,'{"worker":{"resourceUid":"0a2c06b252f04fe08513a13322d4b768"},"cron":"0 9 * 7 *","timezone":"Europe/London"}','op-de295264862d4e608bb589d431160dbb','{"id":"e94be6c50d906c03","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	trigger_id INTEGER NOT NULL, 
	trigger_uid TEXT NOT NULL, 
	trigger_name TEXT NOT NULL, 
	space TEXT NOT NULL, 
	worker_id INTEGER NOT NULL, 
	worker_name TEXT NOT NULL, 
	scheduled_for BIGINT NOT NULL, 
	claimed_match BIGINT, 
	missed_until BIGINT, 
	manual BOOLEAN NOT NULL, 
	outcome TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	url TEXT, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	replica TEXT, repeated BOOLEAN DEFAULT 0 NOT NULL, ticket TEXT, report_by DOUBLE, reported BOOLEAN DEFAULT 0 NOT NULL, asked_by TEXT, 
	CONSTRAINT runs_once UNIQUE (trigger_id, claimed_match)
);
INSERT INTO "runs" VALUES(1,5,'24755910c8fa4ff0a598a7a7a4f3e7e5','cleanup-2fa31c1b0d','default',3,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118002.03751,1799118002.04226,'92f7d60d710b',0,NULL,NULL,0,NULL);
INSERT INTO "runs" VALUES(2,5,'24755910c8fa4ff0a598a7a7a4f3e7e5','cleanup-2fa31c1b0d','default',3,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204401.52552,1799204401.53392,'92f7d60d710b',0,NULL,NULL,0,NULL);
INSERT INTO "runs" VALUES(3,5,'24755910c8fa4ff0a598a7a7a4f3e7e5','cleanup-2fa31c1b0d','default',3,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was firing while the window was open.',NULL,NULL,1.79940960159009289741e+09,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "runs" VALUES(4,8,'ca838adb9146462d9f1f45cea3e08c14','report','default',2,'jobs-f696b99ff9',1799409601,NULL,NULL,1,'running','The work started in the background, and has 604800 s to report its end.','http://127.0.0.1:27311',1799409601.81485,NULL,'92f7d60d710b',0,'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0',1800014401.83368,0,'on-call');
CREATE TABLE schedules (
	trigger_id INTEGER NOT NULL, 
	worker_id INTEGER NOT NULL, 
	cron TEXT NOT NULL, 
	next_at BIGINT, 
	edited_at DOUBLE NOT NULL, 
	planned_at DOUBLE NOT NULL, zone TEXT, zone_rules TEXT, 
	PRIMARY KEY (trigger_id), 
	FOREIGN KEY(trigger_id) REFERENCES resources (id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id)
);
INSERT INTO "schedules" VALUES(4,1,'30 6 * * 1',1799649000,1.79906401156601619718e+09,1.79906401156601619718e+09,NULL,NULL);
INSERT INTO "schedules" VALUES(5,3,'0 3 * * *',1799463600,1.79906401167246270175e+09,1.79940960159009289741e+09,NULL,NULL);
INSERT INTO "schedules" VALUES(6,3,'0 0 30 2 *',NULL,1.79906401173389506337e+09,1.79906401173389506337e+09,NULL,NULL);
INSERT INTO "schedules" VALUES(7,2,'*/5 * * 6 1-5',1811808000,1.79906401177453017237e+09,1.79906401177453017237e+09,NULL,NULL);
INSERT INTO "schedules" VALUES(8,2,'0 9 * 7 *',1814428800,1.799064011805662632e+09,1.799064011805662632e+09,'Europe/London','2026f');
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('caa6d1daae0405b2f35bdd181b82a6c0f489dce5193550da4b293a46d1e5c62e','3ce5a37364a64921a5c2ba5e12574a54',1.8000144018344419002e+09);
CREATE TABLE takoform_cron_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "takoform_cron_version" VALUES('0010');
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	role TEXT NOT NULL, 
	spaces JSON, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT tokens_name UNIQUE (name), 
	CONSTRAINT tokens_digest UNIQUE (digest)
);
INSERT INTO "tokens" VALUES('3ce5a37364a64921a5c2ba5e12574a54','on-call','740cb9e26a4bd587bee5c9455a20046a9bd9dfe68bd44a4b07643136ef76390d','operate','["default"]',1799409601.0);
CREATE TABLE troubles (
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failed_run INTEGER, 
	failed_at DOUBLE, 
	skips BIGINT NOT NULL, 
	skipped_since BIGINT, 
	skipped_run INTEGER, 
	name_used_at DOUBLE NOT NULL, 
	PRIMARY KEY (space, name)
);
INSERT INTO "troubles" VALUES('default','cleanup-2fa31c1b0d',3,1.79940960159009289741e+09,0,NULL,NULL,1.79940960159009289741e+09);
CREATE TABLE worker_settings (
	worker_id INTEGER NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (worker_id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id) ON DELETE CASCADE
);
INSERT INTO "worker_settings" VALUES(2,'{"urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"retry_statuses":[503],"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrL6q7aiDlQw4I3pHdbaGSOkUh_PGR8cQz3x52BvF7yKsHmyhfL-MjDNesiQFH_JmWI3S1mzkGOgmGocciOBYBUge_h5B_NiYDhwYq5bPyNArUKtjmg_vrF-Mb0NmVxeH8He7qWj3qEtrkhQG87EkQRFPdFVj9jYBwZYWhzAk6gCoplmDufbSRdgiL9FLnkjzZ6D5q"}}}');
CREATE INDEX resources_listing ON resources (space, uid);
CREATE INDEX schedules_due ON schedules (next_at);
CREATE INDEX schedules_planned ON schedules (planned_at);
CREATE INDEX schedules_worker ON schedules (worker_id);
CREATE INDEX runs_history ON runs (trigger_name, space, id);
CREATE INDEX operations_age ON operations (created_at);
CREATE INDEX runs_calling ON runs (replica, scheduled_for) WHERE outcome = 'running' AND ticket IS NULL;
CREATE INDEX runs_ticket ON runs (ticket) WHERE ticket IS NOT NULL;
CREATE INDEX runs_awaiting ON runs (report_by) WHERE report_by IS NOT NULL;
CREATE INDEX schedules_zone_rules ON schedules (zone_rules) WHERE zone_rules IS NOT NULL;
CREATE INDEX sessions_principal ON sessions (principal_id, ends_at);
CREATE INDEX failure_starts_name ON failure_starts (space, name);
CREATE INDEX alerts_name ON alerts (space, name, id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('resources',8);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('alerts',1);
COMMIT;
