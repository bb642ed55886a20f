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
    asked_by text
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
    zone_rules text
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
    skips bigint NOT NULL,
    skipped_since bigint,
    skipped_run bigint,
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
INSERT INTO public.alert_channels VALUES ('38633859d441d910e034fb3594c79f4f', NULL, 1799409600.044881, 1, 1, 1799409610.3361356, NULL);
INSERT INTO public.alert_states VALUES ('default', 'cleanup-2fa31c1b0d', true, 1, 1799409600.1407769, 2, 1799204401.6281445, 'fault: Le disque est plein à 100 %.');
INSERT INTO public.alerts VALUES (1, 'default', 'cleanup-2fa31c1b0d', 'failing', 'fault: Le disque est plein à 100 %.', 1799204401.6281445, 1799409600.1407769);
INSERT INTO public.answering VALUES (3);
INSERT INTO public.answering VALUES (2);
INSERT INTO public.operations VALUES ('op-e85e41c8ee2f4c8daeaed534f7285de0', '2bdd1def-01e3-4c66-89a9-1d29705a4c9c', 'd92f342763ef0b4c4c38eac713dc63380a6102a020b4e15cdd2c2034d15e585b', 'create', '5bc09c2cdf3e4b009834927ebe929211', 1, 1799064015.4412577);
INSERT INTO public.operations VALUES ('op-e3186bac13064a53863d89cad5983ed7', '4e8bfbca-1a17-444f-9207-92c898664c9c', '56fa61c2c6aa1de1782d9924f761be098aeb62e78e290aae7fd1a297a8d4a189', 'create', 'cd1d85e0b84a45558f468e7eb1d48c00', 1, 1799064015.4820943);
INSERT INTO public.operations VALUES ('op-be8b0b0ef5db4329beb16bc1efbfd33d', 'ea5be37b-d1ba-45c7-bb38-d6fa71dda41b', '46b73b8e7e1ed66eca6daba5617e1818d4987bc4f61147a8accd443af1aa4c99', 'create', '9277cb2b8f6b49409fe477e7a9e026dc', 1, 1799064015.5698144);
INSERT INTO public.operations VALUES ('op-b22dc5132b1d4fe4880f89375da4891e', 'aa3753e8-eb27-49e7-8466-31428f84c4c6', '3531399072cac081e81d79c0eeb732dc1f047ad6e7c4420d667be5b7c34706ee', 'create', 'f058f715040940b48d16ea9e294b6644', 1, 1799064015.6926048);
INSERT INTO public.operations VALUES ('op-23c6389fcb014d01ad2419e3aa83c4fc', '5ab6f3f5-2d2d-4546-8d06-3862992f546a', '9bd77fa88de49b805ecadaf37127ac9f8671f3d227590ef771be43fa821e242e', 'create', 'a4e9c540089342e8bdf9e44305773666', 1, 1799064015.8717246);
INSERT INTO public.operations VALUES ('op-7b4f210869bd424ca6695208197cf2bd', 'b15712a4-14bd-4017-9fe6-6e9e7e6c37bd', 'c4c97873a29678f058896349dec77a49e2524a3aa86a735434f7e861daca4c73', 'create', '6ab77cb3d6a9497ba78d7948d2fb3f7f', 1, 1799064015.955447);
INSERT INTO public.operations VALUES ('op-d8c71ae074fe45659f40c83582bb8d68', 'a4d757d3-ebc9-4ea6-b5fe-9663ae712802', '15faea04298332f18e0a02ea07fdb2dbedc91a400e128a709f22fb20880724b7', 'create', '3c823cb8c8ac47e1ac6f5690de4da07d', 1, 1799064016.0045528);
INSERT INTO public.operations VALUES ('op-1eb6f5d887204913a3abd1845d1625c0', '4105e28f-e893-4a5b-8e78-aa7274af37f6', '86a3a3d44c53970fecd4743f3fd73a9b170d575d6d662ba157bbf46c4a90a236', 'create', '95ac4fac933b4e0b8be9fe28cd0c1aef', 1, 1799064016.118623);
INSERT INTO public.pauses VALUES ('default', 'poll', 'on-call', 'Moving house', 1799409601, NULL, false, NULL);
INSERT INTO public.resources VALUES (1, '5bc09c2cdf3e4b009834927ebe929211', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-e85e41c8ee2f4c8daeaed534f7285de0', '{"id":"244ab3ecb80df3b5","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO public.resources VALUES (2, 'cd1d85e0b84a45558f468e7eb1d48c00', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'jobs-f696b99ff9', 1, '{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-e3186bac13064a53863d89cad5983ed7', '{"id":"ed51b658867d2cbb","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO public.resources VALUES (3, '9277cb2b8f6b49409fe477e7a9e026dc', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-be8b0b0ef5db4329beb16bc1efbfd33d', '{"id":"b3c9712c01fce8c2","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO public.resources VALUES (4, 'f058f715040940b48d16ea9e294b6644', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"5bc09c2cdf3e4b009834927ebe929211"},"cron":"30 6 * * 1"}', 'op-b22dc5132b1d4fe4880f89375da4891e', '{"id":"b7f9bd1e2196d6d1","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO public.resources VALUES (5, 'a4e9c540089342e8bdf9e44305773666', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/', 'default', 'poll', 1, '{"worker":{"resourceUid":"cd1d85e0b84a45558f468e7eb1d48c00"},"cron":"*/5 * * 6 1-5"}', 'op-23c6389fcb014d01ad2419e3aa83c4fc', '{"id":"304e6f1e1bc3761a","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO public.resources VALUES (6, '6ab77cb3d6a9497ba78d7948d2fb3f7f', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'report', 1, '{"worker":{"resourceUid":"cd1d85e0b84a45558f468e7eb1d48c00"},"cron":"0 9 * 7 *","timezone":"Europe/London"}', 'op-7b4f210869bd424ca6695208197cf2bd', '{"id":"762c3da7959c16b9","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO public.resources VALUES (7, '3c823cb8c8ac47e1ac6f5690de4da07d', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"9277cb2b8f6b49409fe477e7a9e026dc"},"cron":"0 3 * * *"}', 'op-d8c71ae074fe45659f40c83582bb8d68', '{"id":"5888046e12cbb955","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO public.resources VALUES (8, '95ac4fac933b4e0b8be9fe28cd0c1aef', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"9277cb2b8f6b49409fe477e7a9e026dc"},"cron":"0 0 30 2 *"}', 'op-1eb6f5d887204913a3abd1845d1625c0', '{"id":"1603643ce28d303b","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO public.runs VALUES (1, 7, '3c823cb8c8ac47e1ac6f5690de4da07d', 'cleanup-2fa31c1b0d', 'default', 3, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118001.2463508, 1799118001.2719069, '899c650fb11a', false, NULL, NULL, false, NULL);
INSERT INTO public.runs VALUES (2, 7, '3c823cb8c8ac47e1ac6f5690de4da07d', 'cleanup-2fa31c1b0d', 'default', 3, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.616975, 1799204401.6281445, '899c650fb11a', false, NULL, NULL, false, NULL);
INSERT INTO public.runs VALUES (3, 7, '3c823cb8c8ac47e1ac6f5690de4da07d', 'cleanup-2fa31c1b0d', 'default', 3, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was firing while the window was open.', NULL, NULL, 1799409601.5871756, NULL, false, NULL, NULL, false, NULL);
INSERT INTO public.runs VALUES (4, 6, '6ab77cb3d6a9497ba78d7948d2fb3f7f', 'report', 'default', 2, 'jobs-f696b99ff9', 1799409601, NULL, NULL, true, 'running', 'The work started in the background, and has 604800 s to report its end.', 'http://127.0.0.1:27311', 1799409601.8994997, NULL, '899c650fb11a', false, 'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0', 1800014401.9191043, false, 'on-call');
INSERT INTO public.schedules VALUES (4, 1, '30 6 * * 1', 1799649000, 1799064015.7340612, 1799064015.7340612, NULL, NULL);
INSERT INTO public.schedules VALUES (5, 2, '*/5 * * 6 1-5', 1811808000, 1799064015.9189892, 1799064015.9189892, NULL, NULL);
INSERT INTO public.schedules VALUES (6, 2, '0 9 * 7 *', 1814428800, 1799064016.0017142, 1799064016.0017142, 'Europe/London', '2026f');
INSERT INTO public.schedules VALUES (8, 3, '0 0 30 2 *', NULL, 1799064016.1407843, 1799064016.1407843, NULL, NULL);
INSERT INTO public.schedules VALUES (7, 3, '0 3 * * *', 1799463600, 1799064016.0356867, 1799409601.5871756, NULL, NULL);
INSERT INTO public.sessions VALUES ('fd4a0a18c35642f9a76619bb73328e328ad7a094605e3b76557b5b5ce2eded2a', 'd8d5504e870447209fbca35011722dfc', 1800014401.9507337);
INSERT INTO public.takoform_cron_version VALUES ('0010');
INSERT INTO public.tokens VALUES ('d8d5504e870447209fbca35011722dfc', 'on-call', '3cf32f818db3b2f4e7fcf9f2672eb10794bcbfacec87a61af84a53390d8e98d8', 'operate', '["default"]', 1799409601);
INSERT INTO public.troubles VALUES ('default', 'cleanup-2fa31c1b0d', 3, 1799409601.5871756, 0, NULL, NULL, 1799409601.5871756);
INSERT INTO public.worker_settings VALUES (2, '{"urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"retry_statuses":[503],"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrL6rjGdPyN0IG2W_VOAQGXs2v__t8H3NIRnbGfxtoAkZlWL_5tpJMd_pZ9aGjeJ4TmRkmyr0jsrA0RMpCC0-XkXSpvEFeJTc_zGLFM_jP4yqctywyw1w3wehcpLYQ68r1einVEokBePiThZfli05DAF_KU7PDTQQWI5A-kEy6bIiL9BUCs-9iXsS9SKpWdiC1kRYH"}}}');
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
ALTER TABLE ONLY public.failure_starts
    ADD CONSTRAINT failure_starts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_key UNIQUE (idempotency_key);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (space, name);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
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
CREATE INDEX failure_starts_name ON public.failure_starts USING btree (space, name);
CREATE INDEX operations_age ON public.operations USING btree (created_at);
CREATE INDEX resources_listing ON public.resources USING btree (space, uid);
CREATE INDEX runs_awaiting ON public.runs USING btree (report_by) WHERE (report_by IS NOT NULL);
CREATE INDEX runs_calling ON public.runs USING btree (replica, scheduled_for) WHERE ((outcome = 'running'::text) AND (ticket IS NULL));
CREATE INDEX runs_history ON public.runs USING btree (trigger_name, space, id);
CREATE INDEX runs_ticket ON public.runs USING btree (ticket) WHERE (ticket IS NOT NULL);
CREATE INDEX schedules_due ON public.schedules USING btree (next_at);
CREATE INDEX schedules_planned ON public.schedules USING btree (planned_at);
CREATE INDEX schedules_worker ON public.schedules USING btree (worker_id);
CREATE INDEX schedules_zone_rules ON public.schedules USING btree (zone_rules) WHERE (zone_rules IS NOT NULL);
CREATE INDEX sessions_principal ON public.sessions USING btree (principal_id, ends_at);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_trigger_id_fkey FOREIGN KEY (trigger_id) REFERENCES public.resources(id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.resources(id);
ALTER TABLE ONLY public.worker_settings
    ADD CONSTRAINT worker_settings_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.resources(id) ON DELETE CASCADE;
