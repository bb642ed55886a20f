BEGIN TRANSACTION;
CREATE TABLE alert_channels (
	"key" TEXT NOT NULL, 
	space TEXT, 
	seen_at DOUBLE NOT NULL, 
	tried_at DOUBLE DEFAULT '0' NOT NULL, 
	replica TEXT, alert_after DOUBLE DEFAULT '0' NOT NULL, reminded_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "alert_channels" VALUES('160009e27242687ab505ea231701c431',NULL,1.79940960005033087727e+09,1.79940960002657485009e+09,NULL,0.0,1.79940960007458662988e+09);
CREATE TABLE alerts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	channel TEXT NOT NULL, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	failed_at DOUBLE NOT NULL, 
	streak INTEGER DEFAULT '1' NOT NULL, 
	ending TEXT, 
	ended_at DOUBLE, 
	failure_due_at DOUBLE, 
	told BOOLEAN DEFAULT 0 NOT NULL, 
	recoveries INTEGER DEFAULT '0' NOT NULL, 
	incident TEXT, 
	CONSTRAINT alerts_name UNIQUE (space, name, channel)
);
INSERT INTO "alerts" VALUES(1,'160009e27242687ab505ea231701c431','default','cleanup-2fa31c1b0d','fault: Le disque est plein à 100 %.',1799204401.73811,1,NULL,NULL,NULL,1,0,NULL);
CREATE TABLE answering (
	worker_id INTEGER NOT NULL, 
	PRIMARY KEY (worker_id)
);
INSERT INTO "answering" VALUES(2);
INSERT INTO "answering" VALUES(3);
CREATE TABLE deleted_triggers (
	lineage TEXT NOT NULL, 
	place TEXT NOT NULL, 
	next_at BIGINT, 
	deleted_at DOUBLE NOT NULL, 
	PRIMARY KEY (lineage)
);
CREATE TABLE host_identity (
	id TEXT NOT NULL, listening_at DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "host_identity" VALUES('13ee76167d0a448a8635ae01e18234b0',1.79940960161967325207e+09);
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
CREATE TABLE report_secrets (
	run_id INTEGER NOT NULL, 
	sealed JSON NOT NULL, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "report_secrets" VALUES(4,'[{"a637cb37c361":"gAAAAABrNGxZsNiuP9ksAzygrSegVIugEgsDvfyWjYnKdXuOKgrH8-cCvBvjLv_dmUkxsdhLGBLMOO0VSngBSbodAo2mwvptqpW9xs_SvIQ7VPqb05sTG-JcWsYbfhLN-GI0SzfGMKt8b9sKFMioilNJ_STHmTkpVhsTnNZWl9zrfmFUMYmWHFp4oIJ0OVRkxHUe-DXWvqbQYL_Fx_SYzyDPH-gfBIQLwQ=="}]');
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
INSERT INTO "resources" VALUES(1,'a5498ebaca9c46e9831fe55ccafbca9c','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-63725f85285a452aa0822e82c57b2061','{"id":"a060a3cc654ebc7f-eff4b8ee61b864d0","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO "resources" VALUES(2,'ef631cc692ad4d51822a2045f5895fac','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-84e965b6645a4d23aee26a68c9c685f1','{"id":"cfb0ab6d8230d044-fcd67f2e0db7e08a","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO "resources" VALUES(3,'9362679dd8454d7f8dd9204abe0dedbf','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','jobs-f696b99ff9',1,'{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}','op-d912e7b8ace44401937b712fb588b7dd','{"id":"7995112701cf7e17-7871f4e357f7a0b0","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO "resources" VALUES(4,'b95e9e3c7cba4ccd9b4136547033648b','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"a5498ebaca9c46e9831fe55ccafbca9c"},"cron":"30 6 * * 1"}','op-c03e41dda25d4152b542f5b0f538118c','{"id":"0b2e5b384b9a378d-c78e71a944001d03","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO "resources" VALUES(5,'193d4f546e49417b864e9665cc27a68d','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"ef631cc692ad4d51822a2045f5895fac"},"cron":"0 3 * * *"}','op-4479406a9ac142c39bd21c1ce0ed1215','{"id":"7837751c5c793ea8-a2ec651fdbe8ae0f","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO "resources" VALUES(6,'a95a6af771aa496e9463c0210d6bcddc','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"ef631cc692ad4d51822a2045f5895fac"},"cron":"0 0 30 2 *"}','op-96e4786c24ef47ceae7aaeebad3df36c','{"id":"d4dc154d96a7e501-f9a857c7415fc534","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO "resources" VALUES(7,'863c8d8f2003488888e26227495ef772','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','report',1,'{"worker":{"resourceUid":"9362679dd8454d7f8dd9204abe0dedbf"},"cron":"0 9 * 7 *","timezone":"Europe/London"}','op-f4d3130d81a746b4b9c893de2f6b9dc6','{"id":"43a610c6cdd5b5cd-6cc14d77adedb40f","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO "resources" VALUES(8,'6e4af78fb16a4a9ba787299969c23ba4','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/','default','poll',1,'{"worker":{"resourceUid":"9362679dd8454d7f8dd9204abe0dedbf"},"cron":"*/5 * * 6 1-5"}','op-58f12149a572444088c8a5a24ddd213d','{"id":"fb32c4bd9db02199-2963fd28827d8fb9","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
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
	replica TEXT, repeated BOOLEAN DEFAULT 0 NOT NULL, ticket TEXT, report_by DOUBLE, reported BOOLEAN DEFAULT 0 NOT NULL, asked_by TEXT, tries INTEGER DEFAULT '0' NOT NULL, retry_at DOUBLE, beat_at DOUBLE, 
	CONSTRAINT runs_once UNIQUE (trigger_id, claimed_match)
);
INSERT INTO "runs" VALUES(1,5,'193d4f546e49417b864e9665cc27a68d','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118000.77054,1799118000.77587,'ee82deee59be',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(2,5,'193d4f546e49417b864e9665cc27a68d','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204401.73254,1799204401.73811,'ee82deee59be',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(3,5,'193d4f546e49417b864e9665cc27a68d','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was firing while the window was open.',NULL,NULL,1.79940960163149571418e+09,NULL,0,NULL,NULL,0,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,7,'863c8d8f2003488888e26227495ef772','report','default',3,'jobs-f696b99ff9',1799409601,NULL,NULL,1,'running','The work started in the background, and has 604800 s to report its end.','http://127.0.0.1:27311',1799409601.7847,NULL,'ee82deee59be',0,'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0',1800014401.80499,0,'on-call',1,NULL,NULL);
CREATE TABLE schedules (
	trigger_id INTEGER NOT NULL, 
	worker_id INTEGER NOT NULL, 
	cron TEXT NOT NULL, 
	next_at BIGINT, 
	edited_at DOUBLE NOT NULL, 
	planned_at DOUBLE NOT NULL, zone TEXT, zone_rules TEXT, paused_in_program BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (trigger_id), 
	FOREIGN KEY(trigger_id) REFERENCES resources (id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id)
);
INSERT INTO "schedules" VALUES(4,1,'30 6 * * 1',1799649000,1.7990640084744095802e+09,1.7990640084744095802e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(5,2,'0 3 * * *',1799463600,1.79906400849371552472e+09,1.79940960163149571418e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(6,2,'0 0 30 2 *',NULL,1.79906400851419544218e+09,1.79906400851419544218e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(7,3,'0 9 * 7 *',1814428800,1.79906400854449892044e+09,1.79906400854449892044e+09,'Europe/London','2026f',0);
INSERT INTO "schedules" VALUES(8,3,'*/5 * * 6 1-5',1811808000,1.79906400856085824969e+09,1.79906400856085824969e+09,NULL,NULL,0);
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('5a7ef686c00386d86db30da803439502c842086811604afc6b2fd1e5394d03ff','1c1f96f9045d4dfdbb10accefd7efa5d',1.80001440178694081303e+09);
CREATE TABLE takoform_cron_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "takoform_cron_version" VALUES('0014');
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
INSERT INTO "tokens" VALUES('1c1f96f9045d4dfdbb10accefd7efa5d','on-call','37afe8e8a3a8594cd2758ed1d563cf2f7ad431f977892b2fe0f7422801f7aac5','operate','["default"]',1799409601.0);
CREATE TABLE troubles (
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failed_run INTEGER, 
	failed_at DOUBLE, 
	skipped_since BIGINT, 
	name_used_at DOUBLE NOT NULL, 
	PRIMARY KEY (space, name)
);
INSERT INTO "troubles" VALUES('default','cleanup-2fa31c1b0d',3,1.79940960163149571418e+09,NULL,1.79940960163149571418e+09);
CREATE TABLE worker_settings (
	worker_id INTEGER NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (worker_id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id) ON DELETE CASCADE
);
INSERT INTO "worker_settings" VALUES(3,'{"revision":"232fcd6c07c94fafb6d3a18dfd514697","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNGxZsNiuP9ksAzygrSegVIugEgsDvfyWjYnKdXuOKgrH8-cCvBvjLv_dmUkxsdhLGBLMOO0VSngBSbodAo2mwvptqpW9xs_SvIQ7VPqb05sTG-JcWsYbfhLN-GI0SzfGMKt8b9sKFMioilNJ_STHmTkpVhsTnNZWl9zrfmFUMYmWHFp4oIJ0OVRkxHUe-DXWvqbQYL_Fx_SYzyDPH-gfBIQLwQ=="}}}');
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
CREATE INDEX deleted_triggers_place ON deleted_triggers (place);
CREATE INDEX runs_retrying ON runs (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX runs_beating ON runs (beat_at) WHERE beat_at IS NOT NULL;
CREATE INDEX alerts_told ON alerts (channel, told, ended_at);
CREATE INDEX alerts_failures ON alerts (channel, failure_due_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('alerts',1);
INSERT INTO "sqlite_sequence" VALUES('resources',8);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
COMMIT;
