SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alert_channels (
    key text NOT NULL,
    space text,
    seen_at double precision NOT NULL,
    failures_sent bigint DEFAULT '0'::bigint NOT NULL,
    all_sent bigint DEFAULT '0'::bigint NOT NULL,
    tried_at double precision DEFAULT '0'::double precision NOT NULL,
    replica text
);
CREATE TABLE public.alert_states (
    space text NOT NULL,
    name text NOT NULL,
    failing boolean NOT NULL,
    streak bigint NOT NULL,
    noted_at double precision NOT NULL,
    run bigint NOT NULL,
    failed_at double precision NOT NULL,
    cause text NOT NULL
);
CREATE TABLE public.alerts (
    id bigint NOT NULL,
    space text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    cause text NOT NULL,
    happened_at double precision NOT NULL,
    noted_at double precision NOT NULL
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
CREATE TABLE public.failure_starts (
    id bigint NOT NULL,
    space text NOT NULL,
    name text NOT NULL,
    run bigint NOT NULL
);
CREATE SEQUENCE public.failure_starts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.failure_starts_id_seq OWNED BY public.failure_starts.id;
CREATE TABLE public.host_identity (
    id text NOT NULL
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
ALTER TABLE ONLY public.failure_starts ALTER COLUMN id SET DEFAULT nextval('public.failure_starts_id_seq'::regclass);
ALTER TABLE ONLY public.resources ALTER COLUMN id SET DEFAULT nextval('public.resources_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
INSERT INTO public.alert_channels VALUES ('7af380d9dbbe21fa98093b6f2081d725', NULL, 1799409600.160751, 1, 1, 1799409610.2426975, NULL);
INSERT INTO public.alert_states VALUES ('default', 'cleanup-2fa31c1b0d', true, 1, 1799409600.1815479, 2, 1799204401.6960447, 'fault: Le disque est plein à 100 %.');
INSERT INTO public.alerts VALUES (1, 'default', 'cleanup-2fa31c1b0d', 'failing', 'fault: Le disque est plein à 100 %.', 1799204401.6960447, 1799409600.1815479);
INSERT INTO public.answering VALUES (2);
INSERT INTO public.answering VALUES (3);
INSERT INTO public.host_identity VALUES ('687d66159d27405a97258081656466e7');
INSERT INTO public.pauses VALUES ('default', 'poll', 'on-call', 'Moving house', 1799409601, NULL, false, NULL);
INSERT INTO public.report_secrets VALUES (4, '[{"a637cb37c361":"gAAAAABrNGhVX4L4MQOaFYoYwoc_qkuIuEezFofgZMlcsYoNSTfTT_PEzqE3fbi8bgafPXrDtSM31lkv1ofKdIpmelD_ZQXGttPLy4M-BJzkzjjG5qgUARsstHNVNkgWDsP3riPEJ-Au4jt165Tmiri023t4LC7hJcOIntwY4-hao_uuyI3Vhwdi0xGZ9QHcSoj6ftNgS7oN"}]');
INSERT INTO public.resources VALUES (1, '8fb45fff63b746a6adfbd8f6699d2a62', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-f89bf027087e4aa5b6fe4829c279ac64', '{"id":"f116889bcf3b6bf0-635cfabd04dddb75","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO public.resources VALUES (2, 'e2ce2e4b8ff9404e9ac38bfd28a61755', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-8a454fe893e7429283b8b1ef183c0799', '{"id":"2a5be76f4717d782-bf9628aca4038258","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO public.resources VALUES (3, '49125d05963a4243a5e6ec2b3140aab9', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'jobs-f696b99ff9', 1, '{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-6e23979f71fa4658a357180980e0c48a', '{"id":"4e746075db440f6f-45891a4afcbad64c","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO public.resources VALUES (4, 'e916ae07541e4791a72739c1804d7a13', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"8fb45fff63b746a6adfbd8f6699d2a62"},"cron":"30 6 * * 1"}', 'op-66e0cc6d5de242228b57cea8162a5fe1', '{"id":"4c92eb25910a8223-a76f81d042329d19","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO public.resources VALUES (5, 'd13dec3cbb68419f974741119a106a1c', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"e2ce2e4b8ff9404e9ac38bfd28a61755"},"cron":"0 3 * * *"}', 'op-ac569e6d2a954e0fadeffad06052697a', '{"id":"191a39df9a79950c-491ba9ed4cee6916","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO public.resources VALUES (6, 'e27bbf62134848c49039efc64b96d53d', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"e2ce2e4b8ff9404e9ac38bfd28a61755"},"cron":"0 0 30 2 *"}', 'op-b83a24afe9da4dd6aef48ae76b6d12d4', '{"id":"37c388380e8a9cc3-09d88dab47b73db8","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO public.resources VALUES (7, '12382c5ad3154baeb4f0f1128755340d', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/', 'default', 'poll', 1, '{"worker":{"resourceUid":"49125d05963a4243a5e6ec2b3140aab9"},"cron":"*/5 * * 6 1-5"}', 'op-7b1b36a6fac04cc4983d2d6a059f635e', '{"id":"662f6bf8911eb019-aabd440a24be55bd","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO public.resources VALUES (8, 'ac6dbfe05eab4b59835479ad91dc996c', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'report', 1, '{"worker":{"resourceUid":"49125d05963a4243a5e6ec2b3140aab9"},"cron":"0 9 * 7 *","timezone":"Europe/London"}', 'op-49107416b3dd4f188e756a96d580be91', '{"id":"d61d5f73758b9d51-a37305ecada2e5f1","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO public.runs VALUES (1, 5, 'd13dec3cbb68419f974741119a106a1c', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118001.0275464, 1799118001.0312228, '35a15a96c0df', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (2, 5, 'd13dec3cbb68419f974741119a106a1c', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.6926863, 1799204401.6960447, '35a15a96c0df', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (3, 5, 'd13dec3cbb68419f974741119a106a1c', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was firing while the window was open.', NULL, NULL, 1799409601.6824965, NULL, false, NULL, NULL, false, NULL, 0, NULL, NULL);
INSERT INTO public.runs VALUES (4, 8, 'ac6dbfe05eab4b59835479ad91dc996c', 'report', 'default', 3, 'jobs-f696b99ff9', 1799409601, NULL, NULL, true, 'running', 'The work started in the background, and has 604800 s to report its end.', 'http://127.0.0.1:27311', 1799409601.8196042, NULL, '35a15a96c0df', false, 'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0', 1800014401.824237, false, 'on-call', 1, NULL, NULL);
INSERT INTO public.schedules VALUES (4, 1, '30 6 * * 1', 1799649000, 1799064004.4607933, 1799064004.4607933, NULL, NULL, false);
INSERT INTO public.schedules VALUES (6, 2, '0 0 30 2 *', NULL, 1799064004.486832, 1799064004.486832, NULL, NULL, false);
INSERT INTO public.schedules VALUES (7, 3, '*/5 * * 6 1-5', 1811808000, 1799064004.5028713, 1799064004.5028713, NULL, NULL, false);
INSERT INTO public.schedules VALUES (8, 3, '0 9 * 7 *', 1814428800, 1799064004.5186937, 1799064004.5186937, 'Europe/London', '2026f', false);
INSERT INTO public.schedules VALUES (5, 2, '0 3 * * *', 1799463600, 1799064004.4709992, 1799409601.6824965, NULL, NULL, false);
INSERT INTO public.sessions VALUES ('7cc39a73b6c7dabefdc1611cc43fef7fe233a65837841e54fe50dd6feb5c38a1', '2f8c0bb1a49c49a6a1d414d810d6644b', 1800014401.8244963);
INSERT INTO public.takoform_cron_version VALUES ('0013');
INSERT INTO public.tokens VALUES ('2f8c0bb1a49c49a6a1d414d810d6644b', 'on-call', '097185ed38a6c3d1f7e117bcb6202a6105d3d1170ee410203c0b3a881374666b', 'operate', '["default"]', 1799409601);
INSERT INTO public.troubles VALUES ('default', 'cleanup-2fa31c1b0d', 3, 1799409601.6824965, NULL, 1799409601.6824965);
INSERT INTO public.worker_settings VALUES (3, '{"revision":"ccd5ac45aea04031a6da29eef4b48a0d","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNGhVX4L4MQOaFYoYwoc_qkuIuEezFofgZMlcsYoNSTfTT_PEzqE3fbi8bgafPXrDtSM31lkv1ofKdIpmelD_ZQXGttPLy4M-BJzkzjjG5qgUARsstHNVNkgWDsP3riPEJ-Au4jt165Tmiri023t4LC7hJcOIntwY4-hao_uuyI3Vhwdi0xGZ9QHcSoj6ftNgS7oN"}}}');
SELECT pg_catalog.setval('public.alerts_id_seq', 1, true);
SELECT pg_catalog.setval('public.failure_starts_id_seq', 1, true);
SELECT pg_catalog.setval('public.resources_id_seq', 8, true);
SELECT pg_catalog.setval('public.runs_id_seq', 4, true);
ALTER TABLE ONLY public.alert_channels
    ADD CONSTRAINT alert_channels_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.alert_states
    ADD CONSTRAINT alert_states_pkey PRIMARY KEY (space, name);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.answering
    ADD CONSTRAINT answering_pkey PRIMARY KEY (worker_id);
ALTER TABLE ONLY public.deleted_triggers
    ADD CONSTRAINT deleted_triggers_pkey PRIMARY KEY (lineage);
ALTER TABLE ONLY public.failure_starts
    ADD CONSTRAINT failure_starts_pkey PRIMARY KEY (id);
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
CREATE INDEX alerts_name ON public.alerts USING btree (space, name, id);
CREATE INDEX deleted_triggers_place ON public.deleted_triggers USING btree (place);
CREATE INDEX failure_starts_name ON public.failure_starts USING btree (space, name);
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
