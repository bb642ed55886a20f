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
INSERT INTO "alert_channels" VALUES('c1184b570ea98bb65e042fc7fc16e100',NULL,1.79940960018855595592e+09,1,1,1.7994096110178620815e+09,NULL);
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
INSERT INTO "alert_states" VALUES('default','cleanup-2fa31c1b0d',1,1,1.79940960019775629042e+09,2,1799204401.6867,'fault: Le disque est plein à 100 %.');
CREATE TABLE alerts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	happened_at DOUBLE NOT NULL, 
	noted_at DOUBLE NOT NULL
);
INSERT INTO "alerts" VALUES(1,'default','cleanup-2fa31c1b0d','failing','fault: Le disque est plein à 100 %.',1799204401.6867,1.79940960019775629042e+09);
CREATE TABLE answering (
	worker_id INTEGER NOT NULL, 
	PRIMARY KEY (worker_id)
);
INSERT INTO "answering" VALUES(1);
INSERT INTO "answering" VALUES(2);
CREATE TABLE deleted_triggers (
	lineage TEXT NOT NULL, 
	place TEXT NOT NULL, 
	next_at BIGINT, 
	deleted_at DOUBLE NOT NULL, 
	PRIMARY KEY (lineage)
);
CREATE TABLE failure_starts (
	id INTEGER NOT NULL, 
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	run INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE host_identity (
	id TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "host_identity" VALUES('7ca4051585c54ab886793c2a41a500cb');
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
INSERT INTO "report_secrets" VALUES(4,'[{"a637cb37c361":"gAAAAABrNGg_chD5TbDpV0Xs9GCHs1Y9uC1g6xCueBcV0oSbTy4XeYBRw7YfoSJjfoiGLr1dLuuzqccEth1a6bVH0jDg28oGDFhc_0Sn08dA34UxAYZpmRFJ3dT2AE_Ng3JWMKOemiz0I5eCPtJkkumiL-aM2UVHPgqcTLz-VyLlZQ1_oa-zQzvQr3YjVRCO5T6UADafNat6"}]');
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
INSERT INTO "resources" VALUES(1,'f2372418e7b9431a9397c98fe6d2aa75','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','jobs-f696b99ff9',1,'{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}','op-d000daa4e9534104af57518dcbc72c15','{"id":"5d10a0b772147591-1a582be0f4f9edd6","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO "resources" VALUES(2,'46ebf00726dc433f8d2f6ac041978b9a','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-bf492f2596eb4c51903ca0aac980bffd','{"id":"05ba427f4ed776ec-a12cebda79301c43","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO "resources" VALUES(3,'433ddf5583434266972fcba6e989c5fb','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-3b25ece35707436aadd7a7a6642bca33','{"id":"b2a09267722d5e6f-aec5fc4eebf8555e","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO "resources" VALUES(4,'80a8e2e418a841ba897e5f35c2224b9d','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"46ebf00726dc433f8d2f6ac041978b9a"},"cron":"0 3 * * *"}','op-862820ef49be43c6b781fd0426df2202','{"id":"dff912352a14085c-045321a109dd97fc","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO "resources" VALUES(5,'5fbd3f95dcbe44259affa39aa8d49024','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/','default','poll',1,'{"worker":{"resourceUid":"f2372418e7b9431a9397c98fe6d2aa75"},"cron":"*/5 * * 6 1-5"}','op-8289a2f6f8494b71aef7c81006b5484e','{"id":"a884545c868260a3-1b574d05f052b702","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO "resources" VALUES(6,'266ea15afcb2474481f3815c9abdc127','https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/','default','report',1,'{"worker":{"resourceUid":"f2372418e7b9431a9397c98fe6d2aa75"},"cron":"0 9 * 7 *","timezone":"Europe/London"}','op-9dd791e930af4724955171e1ba3b13d6','{"id":"b99abbf036adbda4-fec4dc3d5d586621","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO "resources" VALUES(7,'64a99966493c4795904f2f81929ea008','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"46ebf00726dc433f8d2f6ac041978b9a"},"cron":"0 0 30 2 *"}','op-27c7e66fe1d749899193ed22fecf98c6','{"id":"b3600b6e63e19f89-06dd8bff4f500721","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO "resources" VALUES(8,'ae1c6b4a07f14c25b5e14be234888ac8','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"433ddf5583434266972fcba6e989c5fb"},"cron":"30 6 * * 1"}','op-e4451bee54cf4f9ba3e0c687665060b6','{"id":"4d4d21d5ba69e950-8a1c4608ba6c7caf","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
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
INSERT INTO "runs" VALUES(1,4,'80a8e2e418a841ba897e5f35c2224b9d','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118000.71098,1799118000.71516,'b1f5a62f7d6d',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(2,4,'80a8e2e418a841ba897e5f35c2224b9d','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204401.68353,1799204401.6867,'b1f5a62f7d6d',0,NULL,NULL,0,NULL,1,NULL,NULL);
INSERT INTO "runs" VALUES(3,4,'80a8e2e418a841ba897e5f35c2224b9d','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was firing while the window was open.',NULL,NULL,1.79940960168004226689e+09,NULL,0,NULL,NULL,0,NULL,0,NULL,NULL);
INSERT INTO "runs" VALUES(4,6,'266ea15afcb2474481f3815c9abdc127','report','default',1,'jobs-f696b99ff9',1799409601,NULL,NULL,1,'running','The work started in the background, and has 604800 s to report its end.','http://127.0.0.1:27311',1799409601.77386,NULL,'b1f5a62f7d6d',0,'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0',1800014401.78299,0,'on-call',1,NULL,NULL);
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
INSERT INTO "schedules" VALUES(4,2,'0 3 * * *',1799463600,1.79906400467648077009e+09,1.79940960168004226689e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(5,1,'*/5 * * 6 1-5',1811808000,1.79906400469070887563e+09,1.79906400469070887563e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(6,1,'0 9 * 7 *',1814428800,1.79906400470345354076e+09,1.79906400470345354076e+09,'Europe/London','2026f',0);
INSERT INTO "schedules" VALUES(7,2,'0 0 30 2 *',NULL,1.79906400470996212957e+09,1.79906400470996212957e+09,NULL,NULL,0);
INSERT INTO "schedules" VALUES(8,3,'30 6 * * 1',1799649000,1.79906400471728730198e+09,1.79906400471728730198e+09,NULL,NULL,0);
CREATE TABLE sessions (
	digest TEXT NOT NULL, 
	principal_id TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "sessions" VALUES('5c73b5672affaa9a2e52677d0693ce3c9f08d6519e4d617f00f1145582f468c4','13077e3252af4e45aba9af2911fbb1d7',1.8000144017778968811e+09);
CREATE TABLE takoform_cron_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "takoform_cron_version" VALUES('0013');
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
INSERT INTO "tokens" VALUES('13077e3252af4e45aba9af2911fbb1d7','on-call','af97c325692c67162626d68d3be20470b288d016a9f93385ddc9a16efd1cd38a','operate','["default"]',1799409601.0);
CREATE TABLE troubles (
	space TEXT NOT NULL, 
	name TEXT NOT NULL, 
	failed_run INTEGER, 
	failed_at DOUBLE, 
	skipped_since BIGINT, 
	name_used_at DOUBLE NOT NULL, 
	PRIMARY KEY (space, name)
);
INSERT INTO "troubles" VALUES('default','cleanup-2fa31c1b0d',3,1.79940960168004226689e+09,NULL,1.79940960168004226689e+09);
CREATE TABLE worker_settings (
	worker_id INTEGER NOT NULL, 
	settings TEXT NOT NULL, 
	PRIMARY KEY (worker_id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id) ON DELETE CASCADE
);
INSERT INTO "worker_settings" VALUES(1,'{"revision":"2440696c162a4dd283fa4124b3367730","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNGg_chD5TbDpV0Xs9GCHs1Y9uC1g6xCueBcV0oSbTy4XeYBRw7YfoSJjfoiGLr1dLuuzqccEth1a6bVH0jDg28oGDFhc_0Sn08dA34UxAYZpmRFJ3dT2AE_Ng3JWMKOemiz0I5eCPtJkkumiL-aM2UVHPgqcTLz-VyLlZQ1_oa-zQzvQr3YjVRCO5T6UADafNat6"}}}');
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
CREATE INDEX deleted_triggers_place ON deleted_triggers (place);
CREATE INDEX runs_retrying ON runs (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX runs_beating ON runs (beat_at) WHERE beat_at IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('resources',8);
INSERT INTO "sqlite_sequence" VALUES('runs',4);
INSERT INTO "sqlite_sequence" VALUES('alerts',1);
COMMIT;
