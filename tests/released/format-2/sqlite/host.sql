BEGIN TRANSACTION;
CREATE TABLE alert_channels (
	"key" TEXT NOT NULL, 
	space TEXT, 
	seen_at DOUBLE NOT NULL, 
	tried_at DOUBLE DEFAULT '0' NOT NULL, 
	replica TEXT, alert_after DOUBLE DEFAULT '0' NOT NULL, reminded_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "alert_channels" VALUES('8f019fc500c8c74843eb8757271b949e',NULL,1.79940960022498321535e+09,1.79940960014259409907e+09,NULL,0.0,1.79940960020297098164e+09);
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
INSERT INTO "alerts" VALUES(1,'8f019fc500c8c74843eb8757271b949e','default','cleanup-2fa31c1b0d','fault: Le disque est plein à 100 %.',1799204401.62617,1,NULL,NULL,NULL,1,0,NULL);
CREATE TABLE answering (
	worker_id INTEGER NOT NULL, 
	PRIMARY KEY (worker_id)
);
INSERT INTO "answering" VALUES(1);
INSERT INTO "answering" VALUES(3);
CREATE TABLE change_log (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DOUBLE NOT NULL, 
	asked_by TEXT NOT NULL, 
	action TEXT NOT NULL, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	worker TEXT, 
	fields TEXT NOT NULL
);
INSERT INTO "change_log" VALUES(1,1.79906401467253184321e+09,'host','created','default','api-cd4c497840',NULL,'{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(2,1.79906401470127391816e+09,'host','created','prod','shop',NULL,'{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(3,1.79906401472739911075e+09,'host','created','default','jobs-f696b99ff9',NULL,'{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(4,1.79906401477541518212e+09,'host','created','default','books-b701eedbf1',NULL,'{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(5,1.79906401481553721421e+09,'host','edited','default','jobs-f696b99ff9',NULL,'{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(6,1.79906401487785434726e+09,'host','edited','default','books-b701eedbf1',NULL,'{"retry_statuses": [null, "429, 502, 503, 504"], "retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(7,1.79906401508590865138e+09,'host','created','default','cleanup-2fa31c1b0d','api-cd4c497840','{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(8,1.79906401512475252156e+09,'host','created','default','paused-9e18a964c8','api-cd4c497840','{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(9,1.79906401516579699515e+09,'host','created','prod','digest','shop','{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(10,1.79906401521955776213e+09,'host','created','default','report','jobs-f696b99ff9','{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(11,1.79906401527369904516e+09,'host','created','default','poll','jobs-f696b99ff9','{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(12,1.79906401532686090463e+09,'host','created','default','close','books-b701eedbf1','{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(13,1.79940960175928449634e+09,'on-call','paused','default','poll','jobs-f696b99ff9','{"reason": [null, "Moving house"]}');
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
INSERT INTO "host_identity" VALUES('c34c40b2699148cc9f7421bd91d1a9f6',1.79940960156981635091e+09);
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
	beat_at DOUBLE NOT NULL, zone_rules TEXT, key_ids JSON, 
	PRIMARY KEY (id)
);
CREATE TABLE report_secrets (
	run_id INTEGER NOT NULL, 
	sealed JSON NOT NULL, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "report_secrets" VALUES(4,'[{"a637cb37c361":"gAAAAABrNG9cio1LI3FWiYcYcNCknIwh-z91EtLEP3EljWqUZPRieSfeYokRp_Xpy9fhm0n6Ow_lvkzpGb3r6sY-da9Vw91vuFLZRw2KgM00SRTQUE5zcqm0UVTvtRBqpIHjxI2NC6Ta1VsPIR5BJhNvHcfCZIzdpvHPV6hRke23VwIkuP-tgUPSdR0DpKQ3q68l1jm0m2ScW44Fvm_CwhTiAOTV6EHYhA=="}]');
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
INSERT INTO "resources" VALUES(1,'00ed3a72cbb54ccea4c28bf764b840c4','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-4f5f430bb1f9492fb75e9ce5ac0226e5','{"id":"678ebde760f33078-7fcb939d5833bea6","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO "resources" VALUES(2,'7a0f0d0bea8b4438beb5646666dfd6d2','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-49b0a75a1b244b6e95b370c5ea1d5be8','{"id":"a3bf3b0b515ff229-17c2cb44ecdf818c","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO "resources" VALUES(3,'779eaf9e6add49d38020a8eb5186a2c5','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','jobs-f696b99ff9',1,'{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}','op-58c0581a722649efbb7a6cb1a146c1f0','{"id":"6a41b7d5c56c8750-9b5aa0c526ac1fe3","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO "resources" VALUES(4,'a49d7b90ee2c402aa3fb76b0c2377291','https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/','default','books-b701eedbf1',1,'{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}','op-87eba46e08c1429ebf360e81e21965c5','{"id":"a0716eae48053e76-406ea3dc045dea6f","project":"shop","stack":"dev","resource":"books-b701eedbf1"}');
INSERT INTO "resources" VALUES(5,'60182b662170437f8a2b50d1c1b7e4f9','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"00ed3a72cbb54ccea4c28bf764b840c4"},"cron":"0 3 * * *"}','op-6bb08ec6420c4ea697524dd1e72af2b6','{"id":"a12ed1f87a3909d7-f1555ce4832a1370","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO "resources" VALUES(6,'d14526d86a4e421a9488157036910cad','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"00ed3a72cbb54ccea4c28bf764b840c4"},"cron":"0 0 30 2 *"}','op-10ba69c59c124abbbe819f5b0ab0c14d','{"id":"40232f0602d9ca6e-e5f77f38f99ae03c","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO "resources" VALUES(7,'ac4588a2bccb43f7aae8409cf3916109','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"7a0f0d0bea8b4438beb5646666dfd6d2"},"cron":"30 6 * * 1"}','op-8edff38bd94840a587c9cd9eb71c6c52','{"id":"02005363466da7ec-37cddc20b69542b6","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO "resources" VALUES(8,'9d82aee77627496a839cf3dfe7eb710b','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','report',1,'{"worker":{"resourceUid":"779eaf9e6add49d38020a8eb5186a2c5"},"cron":"0 9 * 7 *","timezone":"Europe/London"}','op-26750b5539534e7081fe291a8cf595be','{"id":"e4f792d5fb8c03c5-2ae9c6523004b228","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO "resources" VALUES(9,'b90c017e01cb413294cc9f437f36d4a9','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/','default','poll',1,'{"worker":{"resourceUid":"779eaf9e6add49d38020a8eb5186a2c5"},"cron":"*/5 * * 6 1-5"}','op-f731d6434d6d4d5db1d1605d598bb3e5','{"id":"40e9a1c143883104-df9ab0e4618747d3","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO "resources" VALUES(10,'31b45e7a3de646cc9b96ad95bceee42e','https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/','default','close',1,'{"worker":{"resourceUid":"a49d7b90ee2c402aa3fb76b0c2377291"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}','op-bbcc66251376474e8c2eeadb3caf07a3','{"id":"2e2f9b6a3e34f7b4-a6ccd72c57c3bf2e","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}');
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
INSERT INTO "runs" VALUES(1,5,'60182b662170437f8a2b50d1c1b7e4f9','cleanup-2fa31c1b0d','default',1,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118001.74135,1799118001.7612,'c765417c16f1',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(2,5,'60182b662170437f8a2b50d1c1b7e4f9','cleanup-2fa31c1b0d','default',1,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204401.60439,1799204401.62617,'c765417c16f1',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(3,5,'60182b662170437f8a2b50d1c1b7e4f9','cleanup-2fa31c1b0d','default',1,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was running at the time, so no call was made.',NULL,NULL,1.79940960158583807947e+09,NULL,0,NULL,NULL,0,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,8,'9d82aee77627496a839cf3dfe7eb710b','report','default',3,'jobs-f696b99ff9',1799409601,NULL,NULL,1,'running','The work started in the background, and has 604800 s to report its end.','http://127.0.0.1:27311',1799409601.89628,NULL,'c765417c16f1',0,'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0',1800014401.92228,0,'on-call',1,NULL,NULL);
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
INSERT INTO "schedules" VALUES(5,1,'0 3 * * *',1799463600,1.7990640150395121574e+09,1.79940960158583807947e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(6,1,'0 0 30 2 *',NULL,1.79906401510175776485e+09,1.79906401510175776485e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(7,2,'30 6 * * 1',1799649000,1.79906401513658142088e+09,1.79906401513658142088e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(8,3,'0 9 * 7 *',1814428800,1.79906401520093393322e+09,1.79906401520093393322e+09,'Europe/London','2026f',0);
INSERT INTO "schedules" VALUES(9,3,'*/5 * * 6 1-5',1811808000,1.7990640152670602798e+09,1.7990640152670602798e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(10,4,'0 18 L * *',NULL,1.7990640153213903904e+09,1.7990640153213903904e+09,'Asia/Tokyo','2026f',1);
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('3c68166c69ff6e5197aae5cbefd06cc74b7421bd08bbc0b250a7c1220965b262','c7dcc9e14c2d4619970c152b4433abf5',1.80001440190506410603e+09);
CREATE TABLE takoform_cron_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "takoform_cron_version" VALUES('0016');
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
INSERT INTO "tokens" VALUES('c7dcc9e14c2d4619970c152b4433abf5','on-call','8bbbbfc7c0ca775cca5341590a7534dfa937a8e1dc08a06920fa109b23f1ebfa','operate','["default"]',1799409601.0);
CREATE TABLE troubles (
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failed_run INTEGER, 
	failed_at DOUBLE, 
	skipped_since BIGINT, 
	name_used_at DOUBLE NOT NULL, 
	PRIMARY KEY (space, name)
);
INSERT INTO "troubles" VALUES('default','cleanup-2fa31c1b0d',3,1.79940960158583807947e+09,NULL,1.79940960158583807947e+09);
CREATE TABLE worker_settings (
	worker_id INTEGER NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (worker_id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id) ON DELETE CASCADE
);
INSERT INTO "worker_settings" VALUES(3,'{"revision":"8e2571f74c5c4b409f9517afc5bd6646","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNG9cio1LI3FWiYcYcNCknIwh-z91EtLEP3EljWqUZPRieSfeYokRp_Xpy9fhm0n6Ow_lvkzpGb3r6sY-da9Vw91vuFLZRw2KgM00SRTQUE5zcqm0UVTvtRBqpIHjxI2NC6Ta1VsPIR5BJhNvHcfCZIzdpvHPV6hRke23VwIkuP-tgUPSdR0DpKQ3q68l1jm0m2ScW44Fvm_CwhTiAOTV6EHYhA=="}}}');
INSERT INTO "worker_settings" VALUES(4,'{"revision":"b7db197c9592440781b3aec2dbdc0b30","urls":["http://127.0.0.1:27311/close"],"token":false,"headers":["Content-Type"],"query":true,"body":true,"retry_statuses":[429,502,503,504],"retry_for":7200,"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrNG9dhnhdWCu1wYjNn6GIL55w_nwQBvxp-o7y6W4-TszjEAJZq8QIaaVwby6zd1m9ADD7XePn9NbQrHYJIb1lLP74DQ3c6KswDh4TJ2WSq6GUpkQ6w0Gvnu-eBD4rprPjpvoy9TREP2TjcMgUMEX5QP3NDh-fAtmx6avfTPXB_NCekhdpaN1LsxfKQo6qwFTDsaIlunw68YhDzdPdyx0VvxVQCigSYWNkFg6LCI5EVq1O8jw="}}}');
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
CREATE INDEX alerts_failures ON alerts (channel, failure_due_at);
CREATE INDEX alerts_told ON alerts (channel, told, ended_at);
CREATE INDEX change_log_name ON change_log (name, space, id);
CREATE INDEX change_log_age ON change_log (at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('alerts',1);
INSERT INTO "sqlite_sequence" VALUES('resources',10);
INSERT INTO "sqlite_sequence" VALUES('change_log',13);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
COMMIT;
