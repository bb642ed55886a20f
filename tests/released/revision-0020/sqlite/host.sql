BEGIN TRANSACTION;
CREATE TABLE alert_channels (
	"key" TEXT NOT NULL, 
	space TEXT, 
	seen_at DOUBLE NOT NULL, 
	tried_at DOUBLE DEFAULT '0' NOT NULL, 
	replica TEXT, alert_after DOUBLE DEFAULT '0' NOT NULL, reminded_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "alert_channels" VALUES('28a113df2211504ede13c9df0bb7c029',NULL,1.79940960015052032472e+09,1.79940960002081751819e+09,NULL,0.0,1.79940960013096737856e+09);
CREATE TABLE "alerts" (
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
	trigger_id INTEGER NOT NULL, 
	scheduled_for BIGINT, 
	CONSTRAINT alerts_trigger UNIQUE (trigger_id, channel)
);
INSERT INTO "alerts" VALUES(1,'28a113df2211504ede13c9df0bb7c029','default','cleanup-2fa31c1b0d','fault: Le disque est plein à 100 %.',1799204401.90932,1,NULL,NULL,NULL,1,0,NULL,6,1799204400);
CREATE TABLE answering (
	worker_id INTEGER NOT NULL, 
	PRIMARY KEY (worker_id)
);
INSERT INTO "answering" VALUES(1);
INSERT INTO "answering" VALUES(2);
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
INSERT INTO "change_log" VALUES(1,1.79906400822271776195e+09,'host','created','default','jobs-f696b99ff9',NULL,'{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(2,1.79906400825720643992e+09,'host','created','default','api-cd4c497840',NULL,'{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(3,1.79906400827088022234e+09,'host','created','prod','shop',NULL,'{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(4,1.79906400828688645358e+09,'host','edited','default','jobs-f696b99ff9',NULL,'{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(5,1.7990640082921712399e+09,'host','created','default','ledger-b562a133d6',NULL,'{"url": [null, "http://127.0.0.1:27311/ledger"], "method": [null, "POST"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(6,1.79906400831314563755e+09,'host','edited','default','ledger-b562a133d6',NULL,'{"retry_for": [null, "1 h"], "retries": [null, "2"], "accept_statuses": [null, "302"], "auth": [null, "[OAuth2Client]"], "query": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(7,1.79906400835415506366e+09,'host','created','default','books-b701eedbf1',NULL,'{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(8,1.79906400836798286433e+09,'host','edited','default','books-b701eedbf1',NULL,'{"retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(9,1.79906400842614054677e+09,'host','created','default','cleanup-2fa31c1b0d','api-cd4c497840','{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(10,1.79906400845746707916e+09,'host','created','default','audit','ledger-b562a133d6','{"cron": [null, "0 6 1 8 *"], "timezone": [null, "UTC"], "worker": [null, "ledger-b562a133d6"], "catch_up": [null, "12 h"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(11,1.79906400846451568599e+09,'host','created','prod','digest','shop','{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(12,1.79906400848229026793e+09,'host','created','default','poll','jobs-f696b99ff9','{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(13,1.79906400850544905662e+09,'host','created','default','report','jobs-f696b99ff9','{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(14,1.79906400851841521268e+09,'host','created','default','paused-9e18a964c8','api-cd4c497840','{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(15,1.7990640085414252281e+09,'host','created','default','close','books-b701eedbf1','{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(16,1.79940960197178649905e+09,'on-call','paused','default','poll','jobs-f696b99ff9','{"reason": [null, "Moving house"]}');
INSERT INTO "change_log" VALUES(17,1.79940960199788832661e+09,'on-call','paused','default','audit','ledger-b562a133d6','{"reason": [null, "Audit"]}');
CREATE TABLE deleted_triggers (
	trigger_id INTEGER NOT NULL, 
	lineage TEXT, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	cron TEXT, 
	zone TEXT, 
	next_at BIGINT, 
	deleted_at DOUBLE NOT NULL, 
	awaited BOOLEAN NOT NULL, 
	place TEXT, 
	PRIMARY KEY (trigger_id)
);
CREATE TABLE host_identity (
	id TEXT NOT NULL, listening_at DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "host_identity" VALUES('d243d512577c4d6abfe30448055ad5ca',1.79940960189062857622e+09);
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
	trigger_id INTEGER NOT NULL, 
	scope TEXT NOT NULL, 
	paused_by TEXT NOT NULL, 
	reason TEXT, 
	paused_at DOUBLE NOT NULL, 
	until DOUBLE, 
	has_run BOOLEAN NOT NULL, 
	PRIMARY KEY (trigger_id, scope)
);
INSERT INTO "pauses" VALUES(9,'','on-call','Moving house',1799409601.0,NULL,0);
INSERT INTO "pauses" VALUES(7,'worker ledger','on-call','Audit',1799409601.0,NULL,0);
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
INSERT INTO "report_secrets" VALUES(4,'[{"a637cb37c361":"gAAAAABrN0aLITWVjpKmXDVxOWTfP3UkdTn62An6QKlV4-Cxx5GMwNmPUpevn6L0UCplyHM-Ieixtgh7E92PPhzsqMl_3VaGxV3HcAGvY7SSJ3Mfadqwt_Jt6zExC1scdi-ENaFqSpVgkQqLOqQ6Eof4oHdc6SCEHCsNCSTUpx39Jt064i-0v-KAIL8gzlJ6G7YF42kjtKdMasPsNy3winPx_cYPM20hoSp5S5MhCFq0gwwfmWVU8v0="}]');
CREATE TABLE resources (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uid TEXT NOT NULL, 
	form TEXT NOT NULL, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	generation BIGINT NOT NULL, 
	spec TEXT NOT NULL, 
	last_operation TEXT NOT NULL, owner TEXT, program_name TEXT, service TEXT, 
	CONSTRAINT resources_uid UNIQUE (uid), 
	CONSTRAINT resources_name UNIQUE (space, name)
);
INSERT INTO "resources" VALUES(1,'df1c617fef2a4b6a9294301747de1828','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','jobs-f696b99ff9',1,'{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}','op-d5c437f8f5664605aa4b16053fc6261c','{"id":"e993af540118789f-7b135bd8b48aa47e","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}','jobs','http://127.0.0.1:27311');
INSERT INTO "resources" VALUES(2,'bc87dfb70c7a4142a1bee8ab1b7c93a8','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-da67602a27fb4b0389a25971965106c5','{"id":"fe92895a28c30e27-5dd3dce289192e8f","project":"shop","stack":"dev","resource":"api-cd4c497840"}','api','http://service.invalid');
INSERT INTO "resources" VALUES(3,'29de4ebb67b14e9596f69bddc1f27ccd','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-522db46f0af14ee7b07d2568c5f0abd0','{"id":"7f478769fcae66d0-a709c411fd12e690","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}','shop','http://service.invalid');
INSERT INTO "resources" VALUES(4,'a92a34a70d044ace9a88d9b8d5c60013','https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/','default','ledger-b562a133d6',1,'{"url":"http://127.0.0.1:27311/ledger","method":"POST","expect":null,"timeoutSeconds":300}','op-5bc492fc106f41e3aebc9340323e6869','{"id":"d4a5e50b6850099b-60169b86a6650cff","project":"shop","stack":"dev","resource":"ledger-b562a133d6"}','ledger','http://127.0.0.1:27311');
INSERT INTO "resources" VALUES(5,'879d4cc7e71048398ceb70e55e129a70','https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/','default','books-b701eedbf1',1,'{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}','op-7770823d0af248faa075cc8ff7963cd2','{"id":"41b3c4b70f498822-ac5679c69d62d4c4","project":"shop","stack":"dev","resource":"books-b701eedbf1"}','books','http://127.0.0.1:27311');
INSERT INTO "resources" VALUES(6,'be26933284044c0ebb73e452590c7474','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"bc87dfb70c7a4142a1bee8ab1b7c93a8"},"cron":"0 3 * * *"}','op-68a4613024be469eaa08aa0f84ba28d7','{"id":"379e12c4c9a17a12-4b243fd19a0862de","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}','cleanup',NULL);
INSERT INTO "resources" VALUES(7,'bf047e989c2944d0b871d554ed00b7b2','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','audit',1,'{"worker":{"resourceUid":"a92a34a70d044ace9a88d9b8d5c60013"},"cron":"0 6 1 8 *","timezone":"UTC"}','op-9162d78140cd403e883d05a234676660','{"id":"3212d426896975e7-16bb256890d42838","project":"shop","stack":"dev","resource":"r-dca503874d"}','決算',NULL);
INSERT INTO "resources" VALUES(8,'1764a5b048474d1e9c4f5f7196f47290','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"29de4ebb67b14e9596f69bddc1f27ccd"},"cron":"30 6 * * 1"}','op-807074aa1a1344b08e3f6c55c66cf163','{"id":"6b4c2ee3bf3d24ac-3765caae9a560593","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}','digest',NULL);
INSERT INTO "resources" VALUES(9,'e23fc3cdd65a463f9829fdd253869197','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/','default','poll',1,'{"worker":{"resourceUid":"df1c617fef2a4b6a9294301747de1828"},"cron":"*/5 * * 6 1-5"}','op-3d364a3bd8de4f43a7d0c01bd1706538','{"id":"c16bda43d53803db-98b075a489494016","project":"shop","stack":"dev","resource":"poll-d614038aa3"}','poll',NULL);
INSERT INTO "resources" VALUES(10,'4f75f7d941b2460fbe455ae9deba412f','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','report',1,'{"worker":{"resourceUid":"df1c617fef2a4b6a9294301747de1828"},"cron":"0 9 * 7 *","timezone":"Europe/London"}','op-2af14cea61f74371ac2fe0235cda0893','{"id":"78e1d1420758dec2-8f3d14f06d3e6aa4","project":"shop","stack":"dev","resource":"report-81e87248f3"}','report',NULL);
INSERT INTO "resources" VALUES(11,'7df1325756784c8f843c995ae5ac5aa3','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"bc87dfb70c7a4142a1bee8ab1b7c93a8"},"cron":"0 0 30 2 *"}','op-f1d002ff21fb4df4b48949b6533e1287','{"id":"699a4fc055bb1a55-36979a0598b68a2b","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}','paused',NULL);
INSERT INTO "resources" VALUES(12,'78c9267084904921b31253b17feb066e','https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/','default','close',1,'{"worker":{"resourceUid":"879d4cc7e71048398ceb70e55e129a70"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}','op-5a4e29a253f4462aa2734f8e04c569ec','{"id":"033685e4633cec6c-6596e6ff5efa5285","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}','close',NULL);
CREATE TABLE "runs" (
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
	replica TEXT, 
	repeated BOOLEAN DEFAULT 0 NOT NULL, 
	ticket TEXT, 
	report_by DOUBLE, 
	asked_by TEXT, 
	tries INTEGER DEFAULT '0' NOT NULL, 
	retry_at DOUBLE, 
	beat_at DOUBLE, 
	state TEXT DEFAULT 'ended' NOT NULL, to_endpoint BOOLEAN DEFAULT 0 NOT NULL, has_left BOOLEAN DEFAULT 0 NOT NULL, retries_used INTEGER DEFAULT '0' NOT NULL, makes_good INTEGER, waits_for INTEGER, settled_at DOUBLE, sent_at DOUBLE, closes_at DOUBLE, late_at DOUBLE, status INTEGER, request_id TEXT, 
	CONSTRAINT runs_once UNIQUE (trigger_id, claimed_match), 
	CONSTRAINT runs_state CHECK ((state = 'queued' AND outcome = 'running' AND finished_at IS NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NULL) OR (state = 'sent' AND outcome = 'running' AND finished_at IS NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NULL AND replica IS NOT NULL AND started_at IS NOT NULL) OR (state = 'waiting' AND outcome = 'running' AND finished_at IS NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NOT NULL AND replica IS NULL) OR (state = 'working' AND outcome = 'running' AND finished_at IS NULL AND retry_at IS NULL AND ticket IS NOT NULL AND report_by IS NOT NULL) OR (state = 'silent' AND outcome = 'failed' AND finished_at IS NOT NULL AND retry_at IS NULL AND ticket IS NOT NULL) OR (state = 'ended' AND outcome <> 'running' AND finished_at IS NOT NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NULL))
);
INSERT INTO "runs" VALUES(1,6,'be26933284044c0ebb73e452590c7474','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118001.14279,1799118001.14828,'b4800ac3794d',0,NULL,NULL,NULL,1,NULL,NULL,'ended',0,0,0,NULL,NULL,NULL,1.79911800113797569269e+09,NULL,NULL,200,NULL);
INSERT INTO "runs" VALUES(2,6,'be26933284044c0ebb73e452590c7474','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204401.89559,1799204401.90932,'b4800ac3794d',0,NULL,NULL,NULL,1,NULL,NULL,'ended',0,0,0,NULL,NULL,NULL,1.79920440189127135276e+09,NULL,NULL,200,NULL);
INSERT INTO "runs" VALUES(3,6,'be26933284044c0ebb73e452590c7474','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was running at the time, so no call was made.',NULL,NULL,1.79940960190690827369e+09,NULL,0,NULL,NULL,NULL,0,NULL,NULL,'ended',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(4,10,'4f75f7d941b2460fbe455ae9deba412f','report','default',1,'jobs-f696b99ff9',1799409602,NULL,NULL,1,'running','The work started in the background, and has 604800 s to report its end.','http://127.0.0.1:27311',1799409602.05609,NULL,'b4800ac3794d',0,'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0',1800014402.06063,'on-call',1,NULL,NULL,'working',0,0,0,NULL,NULL,NULL,1.79940960205268812182e+09,1.79940966201170301436e+09,NULL,200,NULL);
CREATE TABLE schedules (
	trigger_id INTEGER NOT NULL, 
	worker_id INTEGER NOT NULL, 
	cron TEXT NOT NULL, 
	next_at BIGINT, 
	edited_at DOUBLE NOT NULL, 
	planned_at DOUBLE NOT NULL, zone TEXT, zone_rules TEXT, paused_in_program BOOLEAN DEFAULT 0 NOT NULL, catch_up INTEGER, 
	PRIMARY KEY (trigger_id), 
	FOREIGN KEY(trigger_id) REFERENCES resources (id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id)
);
INSERT INTO "schedules" VALUES(6,2,'0 3 * * *',1799463600,1.79906400839628052715e+09,1.79940960189636111254e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(7,4,'0 6 1 8 *',1817100000,1799064008.45141,1799064008.45141,'UTC','2026f',0,43200);
INSERT INTO "schedules" VALUES(8,3,'30 6 * * 1',1799649000,1.79906400846270513537e+09,1.79906400846270513537e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(9,1,'*/5 * * 6 1-5',1811808000,1.79906400847038245205e+09,1.79906400847038245205e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(10,1,'0 9 * 7 *',1814428800,1.79906400849448204039e+09,1.79906400849448204039e+09,'Europe/London','2026f',0,NULL);
INSERT INTO "schedules" VALUES(11,2,'0 0 30 2 *',NULL,1.7990640085176930427e+09,1.7990640085176930427e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(12,5,'0 18 L * *',NULL,1.79906400853405570982e+09,1.79906400853405570982e+09,'Asia/Tokyo','2026f',1,NULL);
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('b1069eae7005a2ebc70b7cf96d475e2e2e694f822b55d02c828f28591f396297','02dbd5cacc9841f19c828d1d60a928c0',1.80001440205824637412e+09);
CREATE TABLE takoform_cron_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "takoform_cron_version" VALUES('0020');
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
INSERT INTO "tokens" VALUES('02dbd5cacc9841f19c828d1d60a928c0','on-call','05dc04ef00493c78de094e093f02800702b1d24aeda689e513ce5148f2e0f064','operate','["default"]',1799409601.0);
CREATE TABLE trigger_health (
	trigger_id INTEGER NOT NULL, 
	failed_run INTEGER, 
	failed_at DOUBLE, 
	failed_match BIGINT, 
	failing_since DOUBLE, 
	skipped_since BIGINT, 
	PRIMARY KEY (trigger_id)
);
INSERT INTO "trigger_health" VALUES(6,3,1.79940960190690827369e+09,1799377200,1799204401.90932,NULL);
CREATE TABLE worker_settings (
	worker_id INTEGER NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (worker_id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id) ON DELETE CASCADE
);
INSERT INTO "worker_settings" VALUES(1,'{"revision":"47849e188313441399c275b2a044626a","urls":["http://127.0.0.1:27311"],"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrN0aLITWVjpKmXDVxOWTfP3UkdTn62An6QKlV4-Cxx5GMwNmPUpevn6L0UCplyHM-Ieixtgh7E92PPhzsqMl_3VaGxV3HcAGvY7SSJ3Mfadqwt_Jt6zExC1scdi-ENaFqSpVgkQqLOqQ6Eof4oHdc6SCEHCsNCSTUpx39Jt064i-0v-KAIL8gzlJ6G7YF42kjtKdMasPsNy3winPx_cYPM20hoSp5S5MhCFq0gwwfmWVU8v0="}},"token":true,"headers":["X-Api-Key"],"auth":null,"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"retries":0,"accept_statuses":[]}');
INSERT INTO "worker_settings" VALUES(4,'{"revision":"155667dff540468dad4e83f05978b086","urls":["http://127.0.0.1:27311/ledger"],"bindings":{"http://127.0.0.1:27311/ledger":{"a637cb37c361":"gAAAAABrN0aLEyeALJbT0z6ftkS8f0zXETgbd-FBjyZH88ys5FggBt8khffHi9O9Zt6D-2MAi_DlGYnSgj-ZD01R6nPdt-tyFg0MOazFOwcC26pD9bOZdwTwZ55jtTFXMtvZmFNvGUDNnk5XWWeFsxcqvdzqdXNPft3wsOhH4KS7WWw5rHouFIhuzrgFV6k92F8kPzuMt4KX25J3ZaAcK4pYGxf3KGSkYKLDfv1Qm2EJjI3OIxOIFaykldhUmY_rRZtLKiUWVnXFpgGnWttlJXX4bXe4bW9EzV21HLKx02nMw-I0VbY8ONouDBjQyLkGC8kcwRnqoh_1w8Qqzr8o-ztxrGyKv40n40jmXpNLtA7XSNlbA_GSR_OOSz7xEC4ubCuVPa6a09Kg8vA_w3nA2NdP0QOd8DGoitAhw9NC1EOByrlIl7V2368="}},"token":false,"headers":[],"auth":"OAuth2Client","query":true,"body":false,"retry_statuses":null,"retry_for":3600,"retries":2,"accept_statuses":[302]}');
INSERT INTO "worker_settings" VALUES(5,'{"revision":"3cca0aea5ee646bcb5c5fbecaa0b0123","urls":["http://127.0.0.1:27311/close"],"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrN0aLCOMKbGopxXoryzTLNdmhzxgBhF0nIVztpeWt5_0UI49X6URtnzbQHeQ7AKQi-W3HSY24dr2bQUEbH9xZ-niEUZwwiviKw9VrzNI0TmXuaI6TswWGsK-oC7AIOURJwid-38BN2MojwSeHYOA6zp5-rIPkffzZPRVrlYTUN42ZuTqtYps51A9yzSEX80PZ9tvkMBpRJLRA6-kRTbLMgxUIaTqiRuDP7tnxZJUhp0kRIrM0CdoMmo8egmxNp_qjaRDpJfGJ1mbMEhCU86VZQcrNmg=="}},"token":false,"headers":["Content-Type"],"auth":null,"query":true,"body":true,"retry_statuses":null,"retry_for":7200,"retries":0,"accept_statuses":[]}');
CREATE INDEX resources_listing ON resources (space, uid);
CREATE INDEX schedules_due ON schedules (next_at);
CREATE INDEX schedules_planned ON schedules (planned_at);
CREATE INDEX schedules_worker ON schedules (worker_id);
CREATE INDEX operations_age ON operations (created_at);
CREATE INDEX schedules_zone_rules ON schedules (zone_rules) WHERE zone_rules IS NOT NULL;
CREATE INDEX sessions_principal ON sessions (principal_id, ends_at);
CREATE INDEX change_log_name ON change_log (name, space, id);
CREATE INDEX change_log_age ON change_log (at);
CREATE INDEX resources_program_name ON resources (program_name);
CREATE INDEX runs_awaiting ON runs (report_by) WHERE report_by IS NOT NULL;
CREATE INDEX runs_retrying ON runs (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX runs_beating ON runs (beat_at) WHERE beat_at IS NOT NULL;
CREATE INDEX runs_history ON runs (trigger_name, space, id);
CREATE INDEX runs_ticket ON runs (ticket) WHERE ticket IS NOT NULL;
CREATE INDEX runs_calling ON runs (replica, scheduled_for) WHERE state IN ('queued', 'sent');
CREATE INDEX runs_late ON runs (late_at) WHERE late_at IS NOT NULL;
CREATE INDEX deleted_triggers_place ON deleted_triggers (place);
CREATE INDEX deleted_triggers_lineage ON deleted_triggers (lineage);
CREATE INDEX deleted_triggers_name ON deleted_triggers (space, name);
CREATE INDEX alerts_told ON alerts (channel, told, ended_at);
CREATE INDEX alerts_failures ON alerts (channel, failure_due_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('alerts',1);
INSERT INTO "sqlite_sequence" VALUES('resources',12);
INSERT INTO "sqlite_sequence" VALUES('change_log',17);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
COMMIT;
