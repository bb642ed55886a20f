BEGIN TRANSACTION;
CREATE TABLE alert_channels (
	"key" TEXT NOT NULL, 
	space TEXT, 
	seen_at DOUBLE NOT NULL, 
	tried_at DOUBLE DEFAULT '0' NOT NULL, 
	replica TEXT, alert_after DOUBLE DEFAULT '0' NOT NULL, reminded_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "alert_channels" VALUES('5de8004af8dbc127bbe874d82f365299',NULL,1.79940960016935038562e+09,1.79940960013100981719e+09,NULL,0.0,1.79940960015789151197e+09);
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
INSERT INTO "alerts" VALUES(1,'5de8004af8dbc127bbe874d82f365299','default','cleanup-2fa31c1b0d','fault: Le disque est plein à 100 %.',1799204400.07618,1,NULL,NULL,NULL,1,0,NULL);
CREATE TABLE answering (
	worker_id INTEGER NOT NULL, 
	PRIMARY KEY (worker_id)
);
INSERT INTO "answering" VALUES(2);
INSERT INTO "answering" VALUES(4);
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
INSERT INTO "change_log" VALUES(1,1.79906400713930964474e+09,'host','created','prod','shop',NULL,'{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(2,1.79906400720410585402e+09,'host','created','default','api-cd4c497840',NULL,'{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(3,1.79906400723219609262e+09,'host','created','default','books-b701eedbf1',NULL,'{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(4,1.79906400727916145326e+09,'host','created','default','jobs-f696b99ff9',NULL,'{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(5,1.79906400733079147339e+09,'host','edited','default','books-b701eedbf1',NULL,'{"retry_statuses": [null, "429, 502, 503, 504"], "retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(6,1.7990640073956980705e+09,'host','created','prod','digest','shop','{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(7,1.79906400740714335437e+09,'host','edited','default','jobs-f696b99ff9',NULL,'{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(8,1.79906400748473405842e+09,'host','created','default','cleanup-2fa31c1b0d','api-cd4c497840','{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(9,1.79906400755205607413e+09,'host','created','default','paused-9e18a964c8','api-cd4c497840','{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(10,1.79906400758657240867e+09,'host','created','default','close','books-b701eedbf1','{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(11,1.79906400768876075747e+09,'host','created','default','poll','jobs-f696b99ff9','{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(12,1.79906400770453238488e+09,'host','created','default','report','jobs-f696b99ff9','{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(13,1.79940960130537486076e+09,'on-call','paused','default','poll','jobs-f696b99ff9','{"reason": [null, "Moving house"]}');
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
INSERT INTO "host_identity" VALUES('59c0877641c54f3083c8900cd0a81cb2',1.79940960119962406159e+09);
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
INSERT INTO "report_secrets" VALUES(4,'[{"a637cb37c361":"gAAAAABrNHDry9saKtHh0JB1rKVQEuJzE1nzyOQvbMg0DZars6XmVIwz8xWPBqDn4-EYvvqzr2OT1j2hl4-gLUoE3fte0MwgW39j5dhxYed6jWQP9-W17Am2BZ1OoVzPjQaqJSoYu3rx75QeZaJDZDBJGKDhKiFaty7L7gxWvdJYsADpqGwGGcdvmXSOpRHBAOlpIjnxc4fkFsO79_U-GalTl0fr_ebUvA=="}]');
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
INSERT INTO "resources" VALUES(1,'e9bd2b32d8bd4d1cb629a0c67896cd5c','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-2929afee9a3e469fbe6632cf08dcb44a','{"id":"0b0b9546ed8cc5bc-65630ca5b93076d9","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO "resources" VALUES(2,'0f9eeb81b6854ac58980601972f1b6d2','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-a1417e949d4147bb986ab9fce1d6b91f','{"id":"4bf86f61888aeb14-c70c947fcd18486e","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO "resources" VALUES(3,'942bd0cb2d2741be8550d6dd51b1b7c6','https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/','default','books-b701eedbf1',1,'{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}','op-1f1beae4109d4b35a99cdf145214bd2d','{"id":"5dfc069823505783-008926c2784fb944","project":"shop","stack":"dev","resource":"books-b701eedbf1"}');
INSERT INTO "resources" VALUES(4,'655a106e93d54c34abd0812b6b9a389f','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','jobs-f696b99ff9',1,'{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}','op-61167ac170164d20b6ac50ac379bbfa8','{"id":"a9659d3443d4964e-f6410da1c6ba3e7e","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO "resources" VALUES(5,'37c240b486c3473588f8b14da7440716','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"e9bd2b32d8bd4d1cb629a0c67896cd5c"},"cron":"30 6 * * 1"}','op-75938a8631774b1789cacf5d94e0ddf5','{"id":"13c3596ff52da1be-2be3c2f26e704961","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO "resources" VALUES(6,'449b9760d6e24938bc3334235cc031d5','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"0f9eeb81b6854ac58980601972f1b6d2"},"cron":"0 3 * * *"}','op-d8a8fb42ff0b48ddb19e4400e8d31682','{"id":"b155496bd73f7d6b-c98ad9ba6fdfdcf1","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO "resources" VALUES(7,'7d87f4e9fdd2446ea5c5b755ef27529a','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"0f9eeb81b6854ac58980601972f1b6d2"},"cron":"0 0 30 2 *"}','op-022e500612b84753b0307df49297067d','{"id":"4f32a82447444bdd-7d19ef3fdd302261","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO "resources" VALUES(8,'99d07e93a0d1429aaf6d244cdfa2b25b','https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/','default','close',1,'{"worker":{"resourceUid":"942bd0cb2d2741be8550d6dd51b1b7c6"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}','op-4acdff4971524546b48b19c3e18b769a','{"id":"20ea180f5c73d245-81f808e187623e2e","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}');
INSERT INTO "resources" VALUES(9,'de1285e105004656b234cb906eb2beeb','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/','default','poll',1,'{"worker":{"resourceUid":"655a106e93d54c34abd0812b6b9a389f"},"cron":"*/5 * * 6 1-5"}','op-425f6a1d147e459788f8b6bcc2f00a52','{"id":"ecf170ab6d2db925-02cf1510be0c570c","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO "resources" VALUES(10,'b97ed7e56e6240da9a7e1fb3c128383d','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','report',1,'{"worker":{"resourceUid":"655a106e93d54c34abd0812b6b9a389f"},"cron":"0 9 * 7 *","timezone":"Europe/London"}','op-7d15afe1ba5344cd9b9faa1d9bbfa68a','{"id":"3e0392c65fe41534-2c78e5d4b4b3a9f3","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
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
INSERT INTO "runs" VALUES(1,6,'449b9760d6e24938bc3334235cc031d5','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118000.74507,1799118000.75896,'c8ffe6b37995',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(2,6,'449b9760d6e24938bc3334235cc031d5','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204400.06538,1799204400.07618,'c8ffe6b37995',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(3,6,'449b9760d6e24938bc3334235cc031d5','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was running at the time, so no call was made.',NULL,NULL,1.79940960121456098555e+09,NULL,0,NULL,NULL,0,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,10,'b97ed7e56e6240da9a7e1fb3c128383d','report','default',4,'jobs-f696b99ff9',1799409601,NULL,NULL,1,'running','The work started in the background, and has 604800 s to report its end.','http://127.0.0.1:27311',1799409601.35379,NULL,'c8ffe6b37995',0,'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0',1800014401.37409,0,'on-call',1,NULL,NULL);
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
INSERT INTO "schedules" VALUES(5,1,'30 6 * * 1',1799649000,1.79906400734592199328e+09,1.79906400734592199328e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(6,2,'0 3 * * *',1799463600,1.79906400744857954978e+09,1.79940960121456098555e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(7,2,'0 0 30 2 *',NULL,1.79906400751960253718e+09,1.79906400751960253718e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(8,3,'0 18 L * *',NULL,1.79906400757230949404e+09,1.79906400757230949404e+09,'Asia/Tokyo','2026f',1);
INSERT INTO "schedules" VALUES(9,4,'*/5 * * 6 1-5',1811808000,1.79906400766420149803e+09,1.79906400766420149803e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(10,4,'0 9 * 7 *',1814428800,1.7990640077022826671e+09,1.7990640077022826671e+09,'Europe/London','2026f',0);
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('13b12050ed428742ccbc7f5f49080db34656ce0f954ff2592498b79e08b6efbd','9de1c0bdf3a8442a805b07a89d2500f9',1.80001440138165807718e+09);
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
INSERT INTO "tokens" VALUES('9de1c0bdf3a8442a805b07a89d2500f9','on-call','3931f6b9e5feb681883cb7f695916af3584648d2a03509fbe885f5622fc8a954','operate','["default"]',1799409601.0);
CREATE TABLE troubles (
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failed_run INTEGER, 
	failed_at DOUBLE, 
	skipped_since BIGINT, 
	name_used_at DOUBLE NOT NULL, 
	PRIMARY KEY (space, name)
);
INSERT INTO "troubles" VALUES('default','cleanup-2fa31c1b0d',3,1.79940960121456098555e+09,NULL,1.79940960121456098555e+09);
CREATE TABLE worker_settings (
	worker_id INTEGER NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (worker_id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id) ON DELETE CASCADE
);
INSERT INTO "worker_settings" VALUES(3,'{"revision":"125d2fc3e90449039216374c30634f57","urls":["http://127.0.0.1:27311/close"],"token":false,"headers":["Content-Type"],"query":true,"body":true,"retry_statuses":[429,502,503,504],"retry_for":7200,"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrNHDrM-_bS-IGmDBaq8ku3sRsQwSurqodG9PEijqGby5I6ojidppRxQcZq9fAV_A6tB_LK01FFwucv8y5N0tB-MnUSYOkJRF_5e7J3I_BuBwMWG9DoxiQ-UIeVGtvdy0LlYHjXC4_KNGTXOWdoWWKW2TX66Xu4obmC_bp7jRJLuQiJCtb2ieiHPdy54_USUxit6L1DAh4SbbPbto44TigFI8Owqyg8lSHznl6I_G6XyL-ECE="}}}');
INSERT INTO "worker_settings" VALUES(4,'{"revision":"b7cc1601c47b4570bee30aaf42a9e21a","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNHDry9saKtHh0JB1rKVQEuJzE1nzyOQvbMg0DZars6XmVIwz8xWPBqDn4-EYvvqzr2OT1j2hl4-gLUoE3fte0MwgW39j5dhxYed6jWQP9-W17Am2BZ1OoVzPjQaqJSoYu3rx75QeZaJDZDBJGKDhKiFaty7L7gxWvdJYsADpqGwGGcdvmXSOpRHBAOlpIjnxc4fkFsO79_U-GalTl0fr_ebUvA=="}}}');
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
CREATE INDEX change_log_name ON change_log (name, space, id);
CREATE INDEX change_log_age ON change_log (at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('alerts',1);
INSERT INTO "sqlite_sequence" VALUES('resources',10);
INSERT INTO "sqlite_sequence" VALUES('change_log',13);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
COMMIT;
