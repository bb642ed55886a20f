SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alert_channels (
    key text NOT NULL,
    space text,
    seen_at double precision NOT NULL,
    tried_at double precision DEFAULT '0'::double precision NOT NULL,
    replica text,
    alert_after double precision DEFAULT '0'::double precision NOT NULL,
    reminded_at double precision DEFAULT '0'::double precision NOT NULL
);
CREATE TABLE public.alerts (
    id bigint NOT NULL,
    channel text NOT NULL,
    space text NOT NULL,
    name text NOT NULL,
    cause text NOT NULL,
    failed_at double precision NOT NULL,
    streak integer DEFAULT 1 NOT NULL,
    ending text,
    ended_at double precision,
    failure_due_at double precision,
    told boolean DEFAULT false NOT NULL,
    recoveries integer DEFAULT 0 NOT NULL,
    incident text
);
CREATE SEQUENCE public.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.alerts_id_seq OWNED BY public.alerts.id;
CREATE TABLE public.answering (
    worker_id bigint NOT NULL
);
CREATE TABLE public.change_log (
    id bigint NOT NULL,
    at double precision NOT NULL,
    asked_by text NOT NULL,
    action text NOT NULL,
    space text NOT NULL,
    name text NOT NULL,
    worker text,
    fields text NOT NULL
);
CREATE SEQUENCE public.change_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.change_log_id_seq OWNED BY public.change_log.id;
CREATE TABLE public.deleted_triggers (
    lineage text NOT NULL,
    place text NOT NULL,
    next_at bigint,
    deleted_at double precision NOT NULL
);
CREATE TABLE public.host_identity (
    id text NOT NULL,
    listening_at double precision
);
CREATE TABLE public.operations (
    id text NOT NULL,
    idempotency_key text NOT NULL,
    fingerprint text NOT NULL,
    action text NOT NULL,
    resource_uid text NOT NULL,
    generation bigint NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.pauses (
    space text NOT NULL,
    name text NOT NULL,
    paused_by text NOT NULL,
    reason text,
    paused_at double precision NOT NULL,
    until double precision,
    has_run boolean NOT NULL,
    freed_at double precision
);
CREATE TABLE public.replicas (
    id text NOT NULL,
    beats bigint NOT NULL,
    beat_at double precision NOT NULL,
    zone_rules text,
    key_ids json
);
CREATE TABLE public.report_secrets (
    run_id bigint NOT NULL,
    sealed json NOT NULL
);
CREATE TABLE public.resources (
    id bigint NOT NULL,
    uid text NOT NULL COLLATE pg_catalog."C",
    form text NOT NULL,
    space text NOT NULL,
    name text NOT NULL,
    generation bigint NOT NULL,
    spec text NOT NULL,
    last_operation text NOT NULL,
    owner text
);
CREATE SEQUENCE public.resources_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.resources_id_seq OWNED BY public.resources.id;
CREATE TABLE public.runs (
    id bigint NOT NULL,
    trigger_id bigint NOT NULL,
    trigger_uid text NOT NULL,
    trigger_name text NOT NULL,
    space text NOT NULL,
    worker_id bigint NOT NULL,
    worker_name text NOT NULL,
    scheduled_for bigint NOT NULL,
    claimed_match bigint,
    missed_until bigint,
    manual boolean NOT NULL,
    outcome text NOT NULL,
    detail text NOT NULL,
    url text,
    started_at double precision,
    finished_at double precision,
    replica text,
    repeated boolean DEFAULT false NOT NULL,
    ticket text,
    report_by double precision,
    reported boolean DEFAULT false NOT NULL,
    asked_by text,
    tries integer DEFAULT 0 NOT NULL,
    retry_at double precision,
    beat_at double precision
);
CREATE SEQUENCE public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;
CREATE TABLE public.schedules (
    trigger_id bigint NOT NULL,
    worker_id bigint NOT NULL,
    cron text NOT NULL,
    next_at bigint,
    edited_at double precision NOT NULL,
    planned_at double precision NOT NULL,
    zone text,
    zone_rules text,
    paused_in_program boolean DEFAULT false NOT NULL
);
CREATE TABLE public.sessions (
    digest text NOT NULL,
    principal_id text NOT NULL,
    ends_at double precision NOT NULL
);
CREATE TABLE public.takoform_cron_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.tokens (
    id text NOT NULL,
    name text NOT NULL,
    digest text NOT NULL,
    role text NOT NULL,
    spaces json,
    created_at double precision NOT NULL
);
CREATE TABLE public.troubles (
    space text NOT NULL,
    name text NOT NULL,
    failed_run bigint,
    failed_at double precision,
    skipped_since bigint,
    name_used_at double precision NOT NULL
);
CREATE TABLE public.worker_settings (
    worker_id bigint NOT NULL,
    settings text NOT NULL
);
ALTER TABLE ONLY public.alerts ALTER COLUMN id SET DEFAULT nextval('public.alerts_id_seq'::regclass);
ALTER TABLE ONLY public.change_log ALTER COLUMN id SET DEFAULT nextval('public.change_log_id_seq'::regclass);
ALTER TABLE ONLY public.resources ALTER COLUMN id SET DEFAULT nextval('public.resources_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
INSERT INTO public.alert_channels VALUES ('8b8f4aef3cf1b398dbf8ba941749c6a5', NULL, 1799409600.1819959, 1799409600.2199054, NULL, 0, 1799409600.3072226);
INSERT INTO public.alerts VALUES (1, '8b8f4aef3cf1b398dbf8ba941749c6a5', 'default', 'cleanup-2fa31c1b0d', 'fault: Le disque est plein à 100 %.', 1799204401.6976223, 1, NULL, NULL, NULL, true, 0, NULL);
INSERT INTO public.answering VALUES (4);
INSERT INTO public.answering VALUES (2);
INSERT INTO public.change_log VALUES (1, 1799064011.5539567, 'host', 'created', 'default', 'books-b701eedbf1', NULL, '{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (2, 1799064011.5767815, 'host', 'created', 'default', 'jobs-f696b99ff9', NULL, '{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (3, 1799064011.687472, 'host', 'edited', 'default', 'books-b701eedbf1', NULL, '{"retry_statuses": [null, "429, 502, 503, 504"], "retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (4, 1799064011.7161224, 'host', 'created', 'prod', 'shop', NULL, '{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (5, 1799064011.7204518, 'host', 'edited', 'default', 'jobs-f696b99ff9', NULL, '{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (6, 1799064011.7389, 'host', 'created', 'default', 'api-cd4c497840', NULL, '{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (7, 1799064012.203485, 'host', 'created', 'default', 'close', 'books-b701eedbf1', '{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (8, 1799064012.2210371, 'host', 'created', 'default', 'poll', 'jobs-f696b99ff9', '{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (9, 1799064012.2360032, 'host', 'created', 'default', 'report', 'jobs-f696b99ff9', '{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (10, 1799064012.3215692, 'host', 'created', 'default', 'cleanup-2fa31c1b0d', 'api-cd4c497840', '{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (11, 1799064012.3842933, 'host', 'created', 'prod', 'digest', 'shop', '{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (12, 1799064012.401793, 'host', 'created', 'default', 'paused-9e18a964c8', 'api-cd4c497840', '{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (13, 1799409601.881053, 'on-call', 'paused', 'default', 'poll', 'jobs-f696b99ff9', '{"reason": [null, "Moving house"]}');
INSERT INTO public.host_identity VALUES ('cf3aa4246e584bb7810db7b694eaaed5', 1799409601.613428);
INSERT INTO public.pauses VALUES ('default', 'poll', 'on-call', 'Moving house', 1799409601, NULL, false, NULL);
INSERT INTO public.report_secrets VALUES (4, '[{"a637cb37c361":"gAAAAABrNG95XUiDaqbKhUF4mAZ6SrhlOV0PqkK6XGZl4-b4OeLgQ8eaWNO3k9pp7jnIefIDmVMFSf01rxvWtoPzontgJPFR_5_7_GDRuG1uKH4Vjji0GMl6fufH8_Pa19qIAIIVrjP-Ak9aN93OXREU9STv6maiuLHmKPds6O96mLrQ1GlFHjLKOT9pEzFcPWQMv0nv5wbvxVW1Dv0_g93UAPjItqGbAQ=="}]');
INSERT INTO public.resources VALUES (1, '822483b8e72a460ab420b1646e7a303e', 'https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/', 'default', 'books-b701eedbf1', 1, '{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}', 'op-706d78dcaa0e497aa2759a8990a53c70', '{"id":"67942cf7dfdd61c6-59b56fb4adfb80a7","project":"shop","stack":"dev","resource":"books-b701eedbf1"}');
INSERT INTO public.resources VALUES (2, 'f6acb56029924d448a0f19ef614e44bd', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'jobs-f696b99ff9', 1, '{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-151b076b90344869bdfb55522582ef6e', '{"id":"03ee238b861a3310-6a1eeb0c8bfd5adb","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO public.resources VALUES (3, '5b4f17dce9434a058fda032df06dbaf8', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-340311ffe1ba42d4b552dd979056ddd7', '{"id":"323d605707d4af03-cdfe294e2231f683","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO public.resources VALUES (4, '8445ef8393294173a5c23e8e7f14070e', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-f75699aeacc4415ab696e5d622720451', '{"id":"1db54d203f863981-c2d1f37d242fb80f","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO public.resources VALUES (5, '52441c8855ed41a7a9dbdea49beaa2aa', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/', 'default', 'close', 1, '{"worker":{"resourceUid":"822483b8e72a460ab420b1646e7a303e"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}', 'op-1c1fd211b4f44beeae150e603bc8b7f0', '{"id":"463429211d87886c-13c53b158172619e","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}');
INSERT INTO public.resources VALUES (6, 'ce6cb630da3044bca8697c9d5fd1d15b', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/', 'default', 'poll', 1, '{"worker":{"resourceUid":"f6acb56029924d448a0f19ef614e44bd"},"cron":"*/5 * * 6 1-5"}', 'op-65a87312f48048f9a38a8ced980e514d', '{"id":"1612d340fa700f3e-7cf7d755ef4c0b68","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO public.resources VALUES (7, 'f9eecf5e0d8f4c43a4e96038ffc07eb9', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'report', 1, '{"worker":{"resourceUid":"f6acb56029924d448a0f19ef614e44bd"},"cron":"0 9 * 7 *","timezone":"Europe/London"}', 'op-4c84045c46d948bb9d55dc776d9a5aa9', '{"id":"c7fd6a60c1146821-076067eb60dcd786","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO public.resources VALUES (8, '7a884a3fe2274bd6ae3dba97c08c7530', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"8445ef8393294173a5c23e8e7f14070e"},"cron":"0 3 * * *"}', 'op-423ae054b5024a9882d59c986d857452', '{"id":"cf3d804df148e6a1-1560dcea186d58a2","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO public.resources VALUES (9, 'fff6e8cf6d754c629cbba55a6df56665', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"5b4f17dce9434a058fda032df06dbaf8"},"cron":"30 6 * * 1"}', 'op-89624720ae6947b09e23a78f5ed74238', '{"id":"a9dff0156e0cd846-4f45271a7c11958c","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO public.resources VALUES (10, 'c37e8edc54314b13a3354c8c1e45d035', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"8445ef8393294173a5c23e8e7f14070e"},"cron":"0 0 30 2 *"}', 'op-40ca0881747d49cd8e347503d83fe34c', '{"id":"ba9753856a224d68-c1b83d376f17c111","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO public.runs VALUES (1, 8, '7a884a3fe2274bd6ae3dba97c08c7530', 'cleanup-2fa31c1b0d', 'default', 4, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118001.2951305, 1799118001.3054094, 'dbbdb793209a', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (2, 8, '7a884a3fe2274bd6ae3dba97c08c7530', 'cleanup-2fa31c1b0d', 'default', 4, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.6945078, 1799204401.6976223, 'dbbdb793209a', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (3, 8, '7a884a3fe2274bd6ae3dba97c08c7530', 'cleanup-2fa31c1b0d', 'default', 4, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was running at the time, so no call was made.', NULL, NULL, 1799409601.6478517, NULL, false, NULL, NULL, false, NULL, 0, NULL, NULL);
INSERT INTO public.runs VALUES (4, 7, 'f9eecf5e0d8f4c43a4e96038ffc07eb9', 'report', 'default', 2, 'jobs-f696b99ff9', 1799409601, NULL, NULL, true, 'running', 'The work started in the background, and has 604800 s to report its end.', 'http://127.0.0.1:27311', 1799409602.0462592, NULL, 'dbbdb793209a', false, 'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0', 1800014402.0541945, false, 'on-call', 1, NULL, NULL);
INSERT INTO public.schedules VALUES (5, 1, '0 18 L * *', NULL, 1799064012.0556233, 1799064012.0556233, 'Asia/Tokyo', '2026f', true);
INSERT INTO public.schedules VALUES (6, 2, '*/5 * * 6 1-5', 1811808000, 1799064012.131068, 1799064012.131068, NULL, NULL, false);
INSERT INTO public.schedules VALUES (7, 2, '0 9 * 7 *', 1814428800, 1799064012.1807284, 1799064012.1807284, 'Europe/London', '2026f', false);
INSERT INTO public.schedules VALUES (9, 3, '30 6 * * 1', 1799649000, 1799064012.3306444, 1799064012.3306444, NULL, NULL, false);
INSERT INTO public.schedules VALUES (10, 4, '0 0 30 2 *', NULL, 1799064012.351847, 1799064012.351847, NULL, NULL, false);
INSERT INTO public.schedules VALUES (8, 4, '0 3 * * *', 1799463600, 1799064012.2443347, 1799409601.6478517, NULL, NULL, false);
INSERT INTO public.sessions VALUES ('301f6e35bb37c4fa8b1ffeb44032adea7ff3cf1a47d48f88f9f19133e5b91afa', '02d1873403704932a45a949695d60849', 1800014402.0619476);
INSERT INTO public.takoform_cron_version VALUES ('0016');
INSERT INTO public.tokens VALUES ('02d1873403704932a45a949695d60849', 'on-call', '56c5948b0f7305716c7616d72417f1f376e6b868c8ba18257c318a4f5903e7b9', 'operate', '["default"]', 1799409601);
INSERT INTO public.troubles VALUES ('default', 'cleanup-2fa31c1b0d', 3, 1799409601.6478517, NULL, 1799409601.6478517);
INSERT INTO public.worker_settings VALUES (1, '{"revision":"d0698699a3bc4dc2a09e22c2df1820f9","urls":["http://127.0.0.1:27311/close"],"token":false,"headers":["Content-Type"],"query":true,"body":true,"retry_statuses":[429,502,503,504],"retry_for":7200,"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrNG953Klpb8lvOBAh2IIe1aOssfxpBOtaiMFiVjDgjeRUlXE8cWC-Cqg-3h3T94XfXdxXgNH339nC65Z4pypQrm7HDg7QXEm0jgKWQE9_MwjYxVTEJ4iGHw7Gxbckm7nE_QPfGenIiXE0cMvbE7Ja9PiV0hjpRTRNjnnlFVFzCwerQHGXyT_SnqrWf4RrotTHuXmIuTatgEymu5n41VQ7zcSqL_x0zc97tkVdBBG88DEECSY="}}}');
INSERT INTO public.worker_settings VALUES (2, '{"revision":"fc3f9a5c1b9e4a95b3d09d49cd762d53","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNG95XUiDaqbKhUF4mAZ6SrhlOV0PqkK6XGZl4-b4OeLgQ8eaWNO3k9pp7jnIefIDmVMFSf01rxvWtoPzontgJPFR_5_7_GDRuG1uKH4Vjji0GMl6fufH8_Pa19qIAIIVrjP-Ak9aN93OXREU9STv6maiuLHmKPds6O96mLrQ1GlFHjLKOT9pEzFcPWQMv0nv5wbvxVW1Dv0_g93UAPjItqGbAQ=="}}}');
SELECT pg_catalog.setval('public.alerts_id_seq', 1, true);
SELECT pg_catalog.setval('public.change_log_id_seq', 13, true);
SELECT pg_catalog.setval('public.resources_id_seq', 10, true);
SELECT pg_catalog.setval('public.runs_id_seq', 4, true);
ALTER TABLE ONLY public.alert_channels
    ADD CONSTRAINT alert_channels_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_name UNIQUE (space, name, channel);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.answering
    ADD CONSTRAINT answering_pkey PRIMARY KEY (worker_id);
ALTER TABLE ONLY public.change_log
    ADD CONSTRAINT change_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deleted_triggers
    ADD CONSTRAINT deleted_triggers_pkey PRIMARY KEY (lineage);
ALTER TABLE ONLY public.host_identity
    ADD CONSTRAINT host_identity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_key UNIQUE (idempotency_key);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (space, name);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.report_secrets
    ADD CONSTRAINT report_secrets_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.resources
    ADD CONSTRAINT resources_name UNIQUE (space, name);
ALTER TABLE ONLY public.resources
    ADD CONSTRAINT resources_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.resources
    ADD CONSTRAINT resources_uid UNIQUE (uid);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_once UNIQUE (trigger_id, claimed_match);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (trigger_id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.takoform_cron_version
    ADD CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_digest UNIQUE (digest);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_name UNIQUE (name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.troubles
    ADD CONSTRAINT troubles_pkey PRIMARY KEY (space, name);
ALTER TABLE ONLY public.worker_settings
    ADD CONSTRAINT worker_settings_pkey PRIMARY KEY (worker_id);
CREATE INDEX alerts_failures ON public.alerts USING btree (channel, failure_due_at);
CREATE INDEX alerts_told ON public.alerts USING btree (channel, told, ended_at);
CREATE INDEX change_log_age ON public.change_log USING btree (at);
CREATE INDEX change_log_name ON public.change_log USING btree (name, space, id);
CREATE INDEX deleted_triggers_place ON public.deleted_triggers USING btree (place);
CREATE INDEX operations_age ON public.operations USING btree (created_at);
CREATE INDEX resources_listing ON public.resources USING btree (space, uid);
CREATE INDEX runs_awaiting ON public.runs USING btree (report_by) WHERE (report_by IS NOT NULL);
CREATE INDEX runs_beating ON public.runs USING btree (beat_at) WHERE (beat_at IS NOT NULL);
CREATE INDEX runs_calling ON public.runs USING btree (replica, scheduled_for) WHERE ((outcome = 'running'::text) AND (ticket IS NULL));
CREATE INDEX runs_history ON public.runs USING btree (trigger_name, space, id);
CREATE INDEX runs_retrying ON public.runs USING btree (retry_at) WHERE (retry_at IS NOT NULL);
CREATE INDEX runs_ticket ON public.runs USING btree (ticket) WHERE (ticket IS NOT NULL);
CREATE INDEX schedules_due ON public.schedules USING btree (next_at);
CREATE INDEX schedules_planned ON public.schedules USING btree (planned_at);
CREATE INDEX schedules_worker ON public.schedules USING btree (worker_id);
CREATE INDEX schedules_zone_rules ON public.schedules USING btree (zone_rules) WHERE (zone_rules IS NOT NULL);
CREATE INDEX sessions_principal ON public.sessions USING btree (principal_id, ends_at);
ALTER TABLE ONLY public.report_secrets
    ADD CONSTRAINT report_secrets_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_trigger_id_fkey FOREIGN KEY (trigger_id) REFERENCES public.resources(id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.resources(id);
ALTER TABLE ONLY public.worker_settings
    ADD CONSTRAINT worker_settings_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.resources(id) ON DELETE CASCADE;
