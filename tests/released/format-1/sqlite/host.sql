BEGIN TRANSACTION;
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
INSERT INTO "operations" VALUES('op-1e98847eee9a45ed89d80b3276ae8887','d5cf3da5-4caf-466e-be59-a527f6e056c7','9cd117733ed86ecf015e6d827b44499a7e13923240bf237ec8df79ad952ca950','create','54f08f9166b44b06bb3fa12ab2276c7e',1,1.7990640028114304543e+09);
INSERT INTO "operations" VALUES('op-2f6a8f30731142bb9043643edb2efa5c','09d0df3d-9ecc-43a4-a203-6f77c830026a','24822c6b00f0ab04a936ea8233120d9651bc888ea7f58ade3b0aa5938d9684ea','create','84f43689aa3849c4b99d3e2a0028e230',1,1.79906400281817984579e+09);
INSERT INTO "operations" VALUES('op-d862023168a94be18f5e9eb45d31b93f','77793e3d-01e0-4b48-b90e-522296c475b1','7b0817dffa037c35a86d7d61e74c6e04f87c562db101e685621f809f35d04996','create','7825276aaa0e481b8de2e5906d9994bf',1,1.79906400285005617142e+09);
INSERT INTO "operations" VALUES('op-349809f372ac4d8985401730f0d5f14e','0ba8379d-9b7f-4079-9985-f0e03ea5460a','df18b056f4a98fec6e64c8c1a381de6518b699fb04a8462406a8939a638564f5','create','72e165bff8c546eb9c17475e2e95e6a3',1,1.7990640028580081463e+09);
INSERT INTO "operations" VALUES('op-5455ea75d1294ded93d50332bf85ef3c','efc55eb6-5175-42cc-9a08-d1c48ad73b83','1aa99e91d9700fe9628886a0803649a5e7506a7b2c655aa59d08ce161d09c86c','create','70aa63c84f924a16bba2401dc078d35a',1,1.79906400286353707314e+09);
CREATE TABLE replicas (
	id TEXT NOT NULL, 
	beats BIGINT NOT NULL, 
	beat_at DOUBLE NOT NULL, 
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
	last_operation TEXT NOT NULL, 
	CONSTRAINT resources_uid UNIQUE (uid), 
	CONSTRAINT resources_name UNIQUE (space, name)
);
INSERT INTO "resources" VALUES(1,'54f08f9166b44b06bb3fa12ab2276c7e','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','prod','shop',1,'{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}','op-1e98847eee9a45ed89d80b3276ae8887');
INSERT INTO "resources" VALUES(2,'84f43689aa3849c4b99d3e2a0028e230','https://forms.pulumi-takoform.example/HttpWorker/0.1.0/','default','api-cd4c497840',1,'{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}','op-2f6a8f30731142bb9043643edb2efa5c');
INSERT INTO "resources" VALUES(3,'7825276aaa0e481b8de2e5906d9994bf','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','prod','digest',1,'{"worker":{"resourceUid":"54f08f9166b44b06bb3fa12ab2276c7e"},"cron":"30 6 * * 1"}','op-d862023168a94be18f5e9eb45d31b93f');
INSERT INTO "resources" VALUES(4,'72e165bff8c546eb9c17475e2e95e6a3','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','cleanup-2fa31c1b0d',1,'{"worker":{"resourceUid":"84f43689aa3849c4b99d3e2a0028e230"},"cron":"0 3 * * *"}','op-349809f372ac4d8985401730f0d5f14e');
INSERT INTO "resources" VALUES(5,'70aa63c84f924a16bba2401dc078d35a','https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/','default','paused-9e18a964c8',1,'{"worker":{"resourceUid":"84f43689aa3849c4b99d3e2a0028e230"},"cron":"0 0 30 2 *"}','op-5455ea75d1294ded93d50332bf85ef3c');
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
	replica TEXT, 
	CONSTRAINT runs_once UNIQUE (trigger_id, claimed_match)
);
INSERT INTO "runs" VALUES(1,4,'72e165bff8c546eb9c17475e2e95e6a3','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799118000,1799118000,NULL,0,'accepted','','http://service.invalid',1799118001.29522,1799118001.29794,'8634b61d1ec2');
INSERT INTO "runs" VALUES(2,4,'72e165bff8c546eb9c17475e2e95e6a3','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799204400,1799204400,NULL,0,'fault','Le disque est plein à 100 %.','http://service.invalid',1799204401.85247,1799204401.85478,'8634b61d1ec2');
INSERT INTO "runs" VALUES(3,4,'72e165bff8c546eb9c17475e2e95e6a3','cleanup-2fa31c1b0d','default',2,'api-cd4c497840',1799290800,NULL,1799377200,0,'missed','No host was firing while the window was open.',NULL,NULL,1.79940960188356375692e+09,NULL);
CREATE TABLE schedules (
	trigger_id INTEGER NOT NULL, 
	worker_id INTEGER NOT NULL, 
	cron TEXT NOT NULL, 
	next_at BIGINT, 
	edited_at DOUBLE NOT NULL, 
	planned_at DOUBLE NOT NULL, 
	PRIMARY KEY (trigger_id), 
	FOREIGN KEY(trigger_id) REFERENCES resources (id), 
	FOREIGN KEY(worker_id) REFERENCES resources (id)
);
INSERT INTO "schedules" VALUES(3,1,'30 6 * * 1',1799649000,1.79906400285467743876e+09,1.79906400285467743876e+09);
INSERT INTO "schedules" VALUES(4,2,'0 3 * * *',1799463600,1.79906400286023521422e+09,1.79940960188356375692e+09);
INSERT INTO "schedules" VALUES(5,2,'0 0 30 2 *',NULL,1.79906400286506891255e+09,1.79906400286506891255e+09);
CREATE TABLE takoform_cron_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "takoform_cron_version" VALUES('0001');
CREATE INDEX resources_listing ON resources (space, uid);
CREATE INDEX schedules_due ON schedules (next_at);
CREATE INDEX schedules_planned ON schedules (planned_at);
CREATE INDEX schedules_worker ON schedules (worker_id);
CREATE INDEX runs_history ON runs (trigger_name, space, id);
CREATE INDEX runs_running ON runs (replica) WHERE outcome = 'running';
CREATE INDEX operations_age ON operations (created_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('resources',5);
INSERT INTO "sqlite_sequence" VALUES('runs',3);
COMMIT;
