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
    zone_rules text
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
ALTER TABLE ONLY public.resources ALTER COLUMN id SET DEFAULT nextval('public.resources_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
INSERT INTO public.alert_channels VALUES ('60a0ad7da723ad793a1c38a575005f42', NULL, 1799409600.2630494, 1799409600.2289786, NULL, 0, 1799409600.302904);
INSERT INTO public.alerts VALUES (1, '60a0ad7da723ad793a1c38a575005f42', 'default', 'cleanup-2fa31c1b0d', 'fault: Le disque est plein à 100 %.', 1799204401.66554, 1, NULL, NULL, NULL, true, 0, NULL);
INSERT INTO public.answering VALUES (3);
INSERT INTO public.answering VALUES (2);
INSERT INTO public.host_identity VALUES ('250ce564b363459da58ee74c6e3405ae', 1799409601.5834837);
INSERT INTO public.pauses VALUES ('default', 'poll', 'on-call', 'Moving house', 1799409601, NULL, false, NULL);
INSERT INTO public.report_secrets VALUES (4, '[{"a637cb37c361":"gAAAAABrNGxqA4grwCKsn2wkgmlLMq2IPemfszO3YJycHTAXo7jqYR2YXNujAoVsMP9aHJeMKIuUHmFWFcY9kRb1F0xnVwf3yB-SWjAJyHUB97zDdMw2ZFSfM8jMM90O42SmEAiFAtrQ74EhGC46R3yjnHqoLdYmioSXLLndwOQC7xw1QPGY7zsANywDhH81aizFQ0thPsMC2wI53VhkkkxbKRb8qv3Oyw=="}]');
INSERT INTO public.resources VALUES (1, '6f8d6bbb5a77451d9ca60376e84c85ec', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-1469fbd9ce554920abfc782607abce00', '{"id":"ad709577d1e4aa88-5e67503b6a0be620","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO public.resources VALUES (2, '04b1f1df75754a3db9d382bdcf413424', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'jobs-f696b99ff9', 1, '{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-475d3d3af673415cb21a1b1a236f4de1', '{"id":"dbcfcb4c3d02a782-d2f40269c7cfbbbb","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO public.resources VALUES (3, '7cd2a8109ac842ba8480deda6ac0ace8', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-9f38da5d4ad84a33aa0befb2d1666872', '{"id":"bb9c3c247aa6eb0c-cd60fd1cab5c58e0","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO public.resources VALUES (4, 'ca83f5ef00ed44b4886b4ce03b4195e7', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"6f8d6bbb5a77451d9ca60376e84c85ec"},"cron":"30 6 * * 1"}', 'op-e8f24a54418042ff98eb67ca656eaa1c', '{"id":"90b8746f4e8d7299-0870354652cca4ea","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO public.resources VALUES (5, 'ee6337e22f5d4d35a4f2f9720dbf59f8', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"7cd2a8109ac842ba8480deda6ac0ace8"},"cron":"0 3 * * *"}', 'op-8889619b79e048a7ad4624cdc6c0e4e2', '{"id":"83912365ba7ae569-4b7ac87d0f782c70","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO public.resources VALUES (6, 'ce620c4443454c02bdaa5ac89fb3000a', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"7cd2a8109ac842ba8480deda6ac0ace8"},"cron":"0 0 30 2 *"}', 'op-7ac83eb8b8bf4b0bb716375b15981ea4', '{"id":"311084a03efc5b60-8dbe244a2d9e641a","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO public.resources VALUES (7, '87a5d10445cb4bb58249274da51e4628', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'report', 1, '{"worker":{"resourceUid":"04b1f1df75754a3db9d382bdcf413424"},"cron":"0 9 * 7 *","timezone":"Europe/London"}', 'op-2cc36534ebc04e9080a59353c5deec89', '{"id":"d4e42b885a7ee7db-a346a3973559da42","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO public.resources VALUES (8, '6bde1c17b3e249b688470df3b47aab44', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/', 'default', 'poll', 1, '{"worker":{"resourceUid":"04b1f1df75754a3db9d382bdcf413424"},"cron":"*/5 * * 6 1-5"}', 'op-c8e608e69e6c47baa888bc3dee7cfee4', '{"id":"96646221de073348-08b09e55cb0952b6","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO public.runs VALUES (1, 5, 'ee6337e22f5d4d35a4f2f9720dbf59f8', 'cleanup-2fa31c1b0d', 'default', 3, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118000.9120064, 1799118000.9203923, 'f97490b14046', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (2, 5, 'ee6337e22f5d4d35a4f2f9720dbf59f8', 'cleanup-2fa31c1b0d', 'default', 3, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.660562, 1799204401.66554, 'f97490b14046', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (3, 5, 'ee6337e22f5d4d35a4f2f9720dbf59f8', 'cleanup-2fa31c1b0d', 'default', 3, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was firing while the window was open.', NULL, NULL, 1799409601.6115384, NULL, false, NULL, NULL, false, NULL, 0, NULL, NULL);
INSERT INTO public.runs VALUES (4, 7, '87a5d10445cb4bb58249274da51e4628', 'report', 'default', 2, 'jobs-f696b99ff9', 1799409601, NULL, NULL, true, 'running', 'The work started in the background, and has 604800 s to report its end.', 'http://127.0.0.1:27311', 1799409601.915459, NULL, 'f97490b14046', false, 'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0', 1800014401.9394932, false, 'on-call', 1, NULL, NULL);
INSERT INTO public.schedules VALUES (4, 1, '30 6 * * 1', 1799649000, 1799064006.4296608, 1799064006.4296608, NULL, NULL, false);
INSERT INTO public.schedules VALUES (6, 3, '0 0 30 2 *', NULL, 1799064006.4599288, 1799064006.4599288, NULL, NULL, false);
INSERT INTO public.schedules VALUES (8, 2, '*/5 * * 6 1-5', 1811808000, 1799064006.482353, 1799064006.482353, NULL, NULL, false);
INSERT INTO public.schedules VALUES (7, 2, '0 9 * 7 *', 1814428800, 1799064006.4833558, 1799064006.4833558, 'Europe/London', '2026f', false);
INSERT INTO public.schedules VALUES (5, 3, '0 3 * * *', 1799463600, 1799064006.4327612, 1799409601.6115384, NULL, NULL, false);
INSERT INTO public.sessions VALUES ('a98df549c0a9187354578bf0e26da29338b549d696d73f5f54f092613ed43d91', '792019489a364d86a3f4189aa8c30398', 1800014401.9264605);
INSERT INTO public.takoform_cron_version VALUES ('0014');
INSERT INTO public.tokens VALUES ('792019489a364d86a3f4189aa8c30398', 'on-call', 'd0135e5c39a205dbf3328847f86d4f468835c063acbe65ce70481237b96e92dd', 'operate', '["default"]', 1799409601);
INSERT INTO public.troubles VALUES ('default', 'cleanup-2fa31c1b0d', 3, 1799409601.6115384, NULL, 1799409601.6115384);
INSERT INTO public.worker_settings VALUES (2, '{"revision":"0503f325965348a0a9ddabeb0c70a931","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNGxqA4grwCKsn2wkgmlLMq2IPemfszO3YJycHTAXo7jqYR2YXNujAoVsMP9aHJeMKIuUHmFWFcY9kRb1F0xnVwf3yB-SWjAJyHUB97zDdMw2ZFSfM8jMM90O42SmEAiFAtrQ74EhGC46R3yjnHqoLdYmioSXLLndwOQC7xw1QPGY7zsANywDhH81aizFQ0thPsMC2wI53VhkkkxbKRb8qv3Oyw=="}}}');
SELECT pg_catalog.setval('public.alerts_id_seq', 1, true);
SELECT pg_catalog.setval('public.resources_id_seq', 8, true);
SELECT pg_catalog.setval('public.runs_id_seq', 4, true);
ALTER TABLE ONLY public.alert_channels
    ADD CONSTRAINT alert_channels_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_name UNIQUE (space, name, channel);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.answering
    ADD CONSTRAINT answering_pkey PRIMARY KEY (worker_id);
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
