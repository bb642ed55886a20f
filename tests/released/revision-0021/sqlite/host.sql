BEGIN TRANSACTION;
CREATE TABLE alert_channels (
	"key" TEXT NOT NULL, 
	space TEXT, 
	seen_at DOUBLE NOT NULL, 
	tried_at DOUBLE DEFAULT '0' NOT NULL, 
	replica TEXT, alert_after DOUBLE DEFAULT '0' NOT NULL, reminded_at DOUBLE DEFAULT '0' NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "alert_channels" VALUES('80b4ca87bd3c516bf51b88fb7ab42de0',NULL,1.79940960021151566501e+09,1.79940960024036931998e+09,NULL,0.0,1.79940960027830910679e+09);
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
INSERT INTO "alerts" VALUES(1,'80b4ca87bd3c516bf51b88fb7ab42de0','default','cleanup-2fa31c1b0d','fault: Le disque est plein à 100 %.',1799204401.94766,1,NULL,NULL,NULL,1,0,NULL,8,1799204400);
CREATE TABLE answering (
	worker_id INTEGER NOT NULL, 
	PRIMARY KEY (worker_id)
);
INSERT INTO "answering" VALUES(3);
INSERT INTO "answering" VALUES(5);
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
INSERT INTO "change_log" VALUES(1,1.79906400507798814778e+09,'host','created','prod','shop',NULL,'{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(2,1.79906400510327219967e+09,'host','created','default','ledger-b562a133d6',NULL,'{"url": [null, "http://127.0.0.1:27311/ledger"], "method": [null, "POST"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(3,1.79906400513243651386e+09,'host','created','default','api-cd4c497840',NULL,'{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(4,1.79906400517116308213e+09,'host','edited','default','ledger-b562a133d6',NULL,'{"retry_for": [null, "1 h"], "retries": [null, "2"], "accept_statuses": [null, "302"], "auth": [null, "[OAuth2Client]"], "query": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(5,1.79906400517676949503e+09,'host','created','default','books-b701eedbf1',NULL,'{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(6,1.79906400519127845764e+09,'host','created','default','jobs-f696b99ff9',NULL,'{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(7,1.7990640052012364864e+09,'host','edited','default','books-b701eedbf1',NULL,'{"retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(8,1.79906400524290776251e+09,'host','created','prod','digest','shop','{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(9,1.79906400525272917746e+09,'host','edited','default','jobs-f696b99ff9',NULL,'{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO "change_log" VALUES(10,1.79906400529675364495e+09,'host','created','default','audit','ledger-b562a133d6','{"cron": [null, "0 6 1 8 *"], "timezone": [null, "UTC"], "worker": [null, "ledger-b562a133d6"], "catch_up": [null, "12 h"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(11,1799064005.31293,'host','created','default','cleanup-2fa31c1b0d','api-cd4c497840','{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(12,1.79906400533951020244e+09,'host','created','default','close','books-b701eedbf1','{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(13,1.7990640053513736725e+09,'host','created','default','paused-9e18a964c8','api-cd4c497840','{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(14,1.79906400536170077322e+09,'host','created','default','poll','jobs-f696b99ff9','{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(15,1.79906400537232279775e+09,'host','created','default','report','jobs-f696b99ff9','{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO "change_log" VALUES(16,1.79940960203421068189e+09,'on-call','paused','default','poll','jobs-f696b99ff9','{"reason": [null, "Moving house"]}');
INSERT INTO "change_log" VALUES(17,1.79940960206108045574e+09,'on-call','paused','default','audit','ledger-b562a133d6','{"reason": [null, "Audit"]}');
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
INSERT INTO "host_identity" VALUES('dfad50c563574f2cb3987ca16b8fd578',1.79940960193020033832e+09);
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
INSERT INTO "pauses" VALUES(11,'','on-call','Moving house',1799409602.0,NULL,0);
INSERT INTO "pauses" VALUES(7,'worker ledger','on-call','Audit',1799409602.0,NULL,0);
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
INSERT INTO "report_secrets" VALUES(4,'[{"a637cb37c361": "gAAAAABrOEwjSQSFOFPL1Xu_aEbef6_iZ9zy_lEeSiiVhLnRJG01i8TPIILaf65vRGNPBaHxU4W1m5xoJ_2nVNljpAAG6V-VoBAwCSaRX9jb6E8ah33BBwUH7BJYlCOhilidvIr9Dd1z0Szi51eY79Y5YdFpfu4CKv8IUF0ZnGLKWcbip_UJZ_-jZQUL6IFa0crJMY9oCFzJFThE7-0pnf_9OeOIL5u0hMaTE9k2ZicZg4_7XP0P0Kg="}]');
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
INSERT INTO "resources" VALUES(1,'58b6f4a0914a43468a37720d69e5f571','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-a6dfa4b7e6c94c8da2b0485d398e20a3','{"id":"b69fbe617e37899b-b0ef4f5ead8d793d","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}','shop','http://service.invalid');
INSERT INTO "resources" VALUES(2,'1dcfb3ec7e6b4d67b3fc071848ee8046','https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/','default','ledger-b562a133d6',1,'{"url":"http://127.0.0.1:27311/ledger","method":"POST","expect":null,"timeoutSeconds":300}','op-69ddf0e37e194505a7776369387c7408','{"id":"69e5291bb03ab7e3-9b36dd0df7cfe60a","project":"shop","stack":"dev","resource":"ledger-b562a133d6"}','ledger','http://127.0.0.1:27311');
INSERT INTO "resources" VALUES(3,'5f43dd28cfc642778af47862f4131433','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-48f22e70a3dc405a90ab59c411645141','{"id":"21e9768a221f581e-ff84c30b61aa8500","project":"shop","stack":"dev","resource":"api-cd4c497840"}','api','http://service.invalid');
INSERT INTO "resources" VALUES(4,'baad20408e5b44ce9939d1f48b01f1ab','https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/','default','books-b701eedbf1',1,'{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}','op-1ef7fe1c290d40ddb946c9f66ed155a4','{"id":"e20cdf494e725e53-4a08b6fff6ed50b9","project":"shop","stack":"dev","resource":"books-b701eedbf1"}','books','http://127.0.0.1:27311');
INSERT INTO "resources" VALUES(5,'7fe73d6e25484bd8a306a3a4cc276afc','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','jobs-f696b99ff9',1,'{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}','op-01a5ad929cfb41c2a2705da2f5656c8f','{"id":"77b32d838949d8b1-673ead8ceff825f4","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}','jobs','http://127.0.0.1:27311');
INSERT INTO "resources" VALUES(6,'403b1a66a782425ca7c6db5a5ce4a1a9','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"58b6f4a0914a43468a37720d69e5f571"},"cron":"30 6 * * 1"}','op-9fb4b8bc673a42a4a9462a4f176b7d01','{"id":"bd046048f7f40903-306e8698db94a1b4","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}','digest',NULL);
INSERT INTO "resources" VALUES(7,'fa9f1e435ed84b7d99d7a1efd6e1b139','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','audit',1,'{"worker":{"resourceUid":"1dcfb3ec7e6b4d67b3fc071848ee8046"},"cron":"0 6 1 8 *","timezone":"UTC"}','op-f0a20e33dfb04b6e9aae094d2b9338c7','{"id":"eac377b589f65ef0-ae9a8b5f629caf4a","project":"shop","stack":"dev","resource":"r-dca503874d"}','決算',NULL);
INSERT INTO "resources" VALUES(8,'2418d56ebe2a46ceaccd3d70b71f6425','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"5f43dd28cfc642778af47862f4131433"},"cron":"0 3 * * *"}','op-5e03f16939f24f6ea5a7a8c5ad1ee448','{"id":"d914c6c78bc237a5-0ad9a4236590e4e8","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}','cleanup',NULL);
INSERT INTO "resources" VALUES(9,'9ee5a0b1e8a9492db70bcaa1753ec0fe','https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/','default','close',1,'{"worker":{"resourceUid":"baad20408e5b44ce9939d1f48b01f1ab"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}','op-3feacff76a0f48d8875c65b8111b23f3','{"id":"4a42002d45d80e3d-e38e799616bda5c8","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}','close',NULL);
INSERT INTO "resources" VALUES(10,'e6b73385f1d94d8b966133f104aa4552','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"5f43dd28cfc642778af47862f4131433"},"cron":"0 0 30 2 *"}','op-fa3d191bf5304f9ba2eb2d639695b302','{"id":"6e9c4c56cb6b8b74-196a182a64ea61b5","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}','paused',NULL);
INSERT INTO "resources" VALUES(11,'9c09452ea9174f3695297545abb799d7','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/','default','poll',1,'{"worker":{"resourceUid":"7fe73d6e25484bd8a306a3a4cc276afc"},"cron":"*/5 * * 6 1-5"}','op-010c51a9ed4e43f98dd443f1392629e7','{"id":"a9f89496a9df3cc7-33001e4fab9e6d13","project":"shop","stack":"dev","resource":"poll-d614038aa3"}','poll',NULL);
INSERT INTO "resources" VALUES(12,'ad577250918349af892b239c6439054b','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','report',1,'{"worker":{"resourceUid":"7fe73d6e25484bd8a306a3a4cc276afc"},"cron":"0 9 * 7 *","timezone":"Europe/London"}','op-96fe267aa6364a788d2968225cfb758d','{"id":"f76963e9e51e1a7f-d5759206630ad43d","project":"shop","stack":"dev","resource":"report-81e87248f3"}','report',NULL);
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
	state TEXT DEFAULT 'ended' NOT NULL, to_endpoint BOOLEAN DEFAULT 0 NOT NULL, has_left BOOLEAN DEFAULT 0 NOT NULL, retries_used INTEGER DEFAULT '0' NOT NULL, makes_good INTEGER, waits_for INTEGER, settled_at DOUBLE, sent_at DOUBLE, closes_at DOUBLE, late_at DOUBLE, status INTEGER, request_id TEXT, keyed_by_match BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT runs_once UNIQUE (trigger_id, claimed_match), 
	CONSTRAINT runs_state CHECK ((state = 'queued' AND outcome = 'running' AND finished_at IS NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NULL) OR (state = 'sent' AND outcome = 'running' AND finished_at IS NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NULL AND replica IS NOT NULL AND started_at IS NOT NULL) OR (state = 'waiting' AND outcome = 'running' AND finished_at IS NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NOT NULL AND replica IS NULL) OR (state = 'working' AND outcome = 'running' AND finished_at IS NULL AND retry_at IS NULL AND ticket IS NOT NULL AND report_by IS NOT NULL) OR (state = 'silent' AND outcome = 'failed' AND finished_at IS NOT NULL AND retry_at IS NULL AND ticket IS NOT NULL) OR (state = 'ended' AND outcome <> 'running' AND finished_at IS NOT NULL AND report_by IS NULL AND beat_at IS NULL AND retry_at IS NULL))
);
INSERT INTO "runs" VALUES(1,8,'2418d56ebe2a46ceaccd3d70b71f6425','cleanup-2fa31c1b0d','default',3,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118001.37934,1799118001.38255,'cdf29d5fc84e',0,NULL,NULL,NULL,1,NULL,NULL,'ended',0,0,0,NULL,NULL,NULL,1.79911800137523603441e+09,NULL,NULL,200,NULL,1);
INSERT INTO "runs" VALUES(2,8,'2418d56ebe2a46ceaccd3d70b71f6425','cleanup-2fa31c1b0d','default',3,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204401.94492,1799204401.94766,'cdf29d5fc84e',0,NULL,NULL,NULL,1,NULL,NULL,'ended',0,0,0,NULL,NULL,NULL,1.79920440193902468682e+09,NULL,NULL,200,NULL,1);
INSERT INTO "runs" VALUES(3,8,'2418d56ebe2a46ceaccd3d70b71f6425','cleanup-2fa31c1b0d','default',3,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was running at the time, so no call was made.',NULL,NULL,1.79940960194184017186e+09,NULL,0,NULL,NULL,NULL,0,NULL,NULL,'ended',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "runs" VALUES(4,12,'ad577250918349af892b239c6439054b','report','default',5,'jobs-f696b99ff9',1799409602,NULL,NULL,1,'running','The work started in the background, and has 604800 s to report its end.','http://127.0.0.1:27311',1799409602.1135,NULL,'cdf29d5fc84e',0,'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0',1800014402.11802,'on-call',1,NULL,NULL,'working',0,0,0,NULL,NULL,NULL,1.79940960210951256745e+09,1.7994096620831992626e+09,NULL,200,NULL,0);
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
INSERT INTO "schedules" VALUES(6,1,'30 6 * * 1',1799649000,1.79906400523796796797e+09,1.79906400523796796797e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(7,2,'0 6 1 8 *',1817100000,1.79906400529324483872e+09,1.79906400529324483872e+09,'UTC','2026f',0,43200);
INSERT INTO "schedules" VALUES(8,3,'0 3 * * *',1799463600,1.79906400531137776379e+09,1.79940960193409323691e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(9,4,'0 18 L * *',NULL,1.79906400533325481409e+09,1.79906400533325481409e+09,'Asia/Tokyo','2026f',1,NULL);
INSERT INTO "schedules" VALUES(10,3,'0 0 30 2 *',NULL,1.79906400534718298911e+09,1.79906400534718298911e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(11,5,'*/5 * * 6 1-5',1811808000,1.79906400535982537265e+09,1.79906400535982537265e+09,NULL,NULL,0,NULL);
INSERT INTO "schedules" VALUES(12,5,'0 9 * 7 *',1814428800,1.79906400536873316764e+09,1.79906400536873316764e+09,'Europe/London','2026f',0,NULL);
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('73c139750170b32614dc9ae259b2f014834ce1517d4062f7eca83a9b0df987f2','b837e1f546934338be9b53a11de078e9',1.80001440213428449627e+09);
CREATE TABLE takoform_cron_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "takoform_cron_version" VALUES('0021');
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
INSERT INTO "tokens" VALUES('b837e1f546934338be9b53a11de078e9','on-call','b378494fe9cf327448031c88def59a7a7b8f6081038ecc963ef1fec3edcedc4a','operate','["default"]',1799409602.0);
CREATE TABLE trigger_health (
	trigger_id INTEGER NOT NULL, 
	failed_run INTEGER, 
	failed_at DOUBLE, 
	failed_match BIGINT, 
	failing_since DOUBLE, 
	skipped_since BIGINT, 
	PRIMARY KEY (trigger_id)
);
INSERT INTO "trigger_health" VALUES(8,3,1.79940960194184017186e+09,1799377200,1799204400.0,NULL);
CREATE TABLE worker_settings (
	worker_id INTEGER NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (worker_id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id) ON DELETE CASCADE
);
INSERT INTO "worker_settings" VALUES(2,'{"revision":"1e120d266e6c4f708ffbbdc01704194b","urls":["http://127.0.0.1:27311/ledger"],"bindings":{"http://127.0.0.1:27311/ledger":{"a637cb37c361":"gAAAAABrOEwjOyMMB-a27_CNkAYBe_ZV9U8WLQmCSIYL5cLiXM4KKq7f0fjHDMp0Q3zrrneNXKM_mz-Vv9tCFMQiHYFO5Nc-HETl_ZQlqzfytFC2yQzzDncO0RZ8paXDuvV9d6czBVRNFQqKe2uLI_4AMyyXBZxh3wd3i-qJUdLRMlgYmo83G3Ks8i_UJCfdJ0v_A2sCnpr5aePqmJ1WsFUMSG-GP-Jtf_dahgrvMdaaiSq55ISxoakCLKWsMpGyp9obDzP5O-i7LzcZ-4r8nvJajZ683bjuyc2SWsjVnII2yBBi7jMHN3Qb589_O7gst7h94XljXYPCgE18PnycDeDYxE-bWYMkKQ-z-sNxyy4It6QnprER0WRygtDAJq_Q3aqToJe152UMNfI-Ls_4QM3hCuh0Khqrpke_ruMB-sTbTYkyrdtcccQ="}},"token":false,"headers":[],"auth":"OAuth2Client","query":true,"body":false,"retry_statuses":null,"retry_for":3600,"retries":2,"accept_statuses":[302]}');
INSERT INTO "worker_settings" VALUES(4,'{"revision":"370cc26285bd455881c69193116dc04c","urls":["http://127.0.0.1:27311/close"],"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrOEwjAQzxTy2VkP46bUaAAVQQPO7IX2SHOjoOHfv0uxTKnOTQO8umAstigmeF6Pt_ukdfGzWQajOsuKdeWiMN432-RFxVd_Iw2U9dWvW3xpfBF0ApMkUvfDV5GfYLKY4tD_Oo4CSdEVl1V8gsBaif4taZbJbgg8xjospKVVkjF1aMt_NrsVEn3W8rEElm1m0wjLCsa0OysBJhZHrcvpidVNiiBQMJ8Pr_v8GFR4eI1e4yRcwRxrlhcZaESb75Z5zuj3UGemKNfctTY7kTd4Y9bkzKuA=="}},"token":false,"headers":["Content-Type"],"auth":null,"query":true,"body":true,"retry_statuses":null,"retry_for":7200,"retries":0,"accept_statuses":[]}');
INSERT INTO "worker_settings" VALUES(5,'{"revision":"91964c3e9f6c4e298a74148a562fa44b","urls":["http://127.0.0.1:27311"],"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrOEwjSQSFOFPL1Xu_aEbef6_iZ9zy_lEeSiiVhLnRJG01i8TPIILaf65vRGNPBaHxU4W1m5xoJ_2nVNljpAAG6V-VoBAwCSaRX9jb6E8ah33BBwUH7BJYlCOhilidvIr9Dd1z0Szi51eY79Y5YdFpfu4CKv8IUF0ZnGLKWcbip_UJZ_-jZQUL6IFa0crJMY9oCFzJFThE7-0pnf_9OeOIL5u0hMaTE9k2ZicZg4_7XP0P0Kg="}},"token":true,"headers":["X-Api-Key"],"auth":null,"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"retries":0,"accept_statuses":[]}');
CREATE INDEX resources_listing ON resources (space, uid);
CREATE INDEX schedules_due ON schedules (next_at);
CREATE INDEX schedules_planned ON schedules (planned_at);
CREATE INDEX schedules_worker ON schedules (worker_id);
CREATE INDEX operations_age ON operations (created_at);
CREATE INDEX schedules_zone_rules ON schedules (zone_rules) WHERE zone_rules IS NOT NULL;
CREATE INDEX sessions_principal ON sessions (principal_id, ends_at);
CREATE INDEX change_log_age ON change_log (at);
CREATE INDEX change_log_name ON change_log (name, space, id);
CREATE INDEX resources_program_name ON resources (program_name);
CREATE INDEX runs_ticket ON runs (ticket) WHERE ticket IS NOT NULL;
CREATE INDEX runs_retrying ON runs (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX runs_history ON runs (trigger_name, space, id);
CREATE INDEX runs_beating ON runs (beat_at) WHERE beat_at IS NOT NULL;
CREATE INDEX runs_awaiting ON runs (report_by) WHERE report_by IS NOT NULL;
CREATE INDEX runs_calling ON runs (replica, scheduled_for) WHERE state IN ('queued', 'sent');
CREATE INDEX runs_late ON runs (late_at) WHERE late_at IS NOT NULL;
CREATE INDEX deleted_triggers_place ON deleted_triggers (place);
CREATE INDEX deleted_triggers_lineage ON deleted_triggers (lineage);
CREATE INDEX deleted_triggers_name ON deleted_triggers (space, name);
CREATE INDEX alerts_failures ON alerts (channel, failure_due_at);
CREATE INDEX alerts_told ON alerts (channel, told, ended_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('alerts',1);
INSERT INTO "sqlite_sequence" VALUES('resources',12);
INSERT INTO "sqlite_sequence" VALUES('change_log',17);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
COMMIT;
