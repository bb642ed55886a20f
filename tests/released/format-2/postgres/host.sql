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
INSERT INTO public.alert_channels VALUES ('f938cff7249ad8ea5431f8338978b8b2', NULL, 1799409600.2317133, 1799409600.214749, NULL, 0, 1799409600.2878444);
INSERT INTO public.alerts VALUES (1, 'f938cff7249ad8ea5431f8338978b8b2', 'default', 'cleanup-2fa31c1b0d', 'fault: Le disque est plein à 100 %.', 1799204401.6749585, 1, NULL, NULL, NULL, true, 0, NULL);
INSERT INTO public.answering VALUES (1);
INSERT INTO public.answering VALUES (3);
INSERT INTO public.change_log VALUES (1, 1799064005.154742, 'host', 'created', 'default', 'api-cd4c497840', NULL, '{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (2, 1799064005.1870196, 'host', 'created', 'prod', 'shop', NULL, '{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (3, 1799064005.2171555, 'host', 'created', 'default', 'jobs-f696b99ff9', NULL, '{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (4, 1799064005.2456076, 'host', 'created', 'default', 'books-b701eedbf1', NULL, '{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (5, 1799064005.3128538, 'host', 'edited', 'default', 'jobs-f696b99ff9', NULL, '{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (6, 1799064005.330129, 'host', 'edited', 'default', 'books-b701eedbf1', NULL, '{"retry_statuses": [null, "429, 502, 503, 504"], "retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (7, 1799064005.4972477, 'host', 'created', 'prod', 'digest', 'shop', '{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (8, 1799064005.5012367, 'host', 'created', 'default', 'cleanup-2fa31c1b0d', 'api-cd4c497840', '{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (9, 1799064005.5188503, 'host', 'created', 'default', 'paused-9e18a964c8', 'api-cd4c497840', '{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (10, 1799064005.5618937, 'host', 'created', 'default', 'close', 'books-b701eedbf1', '{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (11, 1799064005.6158466, 'host', 'created', 'default', 'report', 'jobs-f696b99ff9', '{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (12, 1799064005.6251357, 'host', 'created', 'default', 'poll', 'jobs-f696b99ff9', '{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (13, 1799409601.792329, 'on-call', 'paused', 'default', 'poll', 'jobs-f696b99ff9', '{"reason": [null, "Moving house"]}');
INSERT INTO public.host_identity VALUES ('9248a77bc20640bdb8c01fceed70140f', 1799409601.6289825);
INSERT INTO public.pauses VALUES ('default', 'poll', 'on-call', 'Moving house', 1799409601, NULL, false, NULL);
INSERT INTO public.report_secrets VALUES (4, '[{"a637cb37c361":"gAAAAABrNHD6Ygx593Oc3FO0dC1xUddKjDO_vKd2hvoV3Nxar47IoMhPSwFK_g-fPSVaHFxk4j8TNo1tFt-dGx2im1IDiE-nk4EAgp--06Ufgi2KlGUndeKdeXEh_gls-OsxGPtHe7Lpu1Ibjk8Lan1wKQw7E4ifrcNyTMFMLQHsHHk3IQp_HJlJ23g6hbxc-JmZX1HHyXBDJlQ370vLuY53s7lu3cFkxg=="}]');
INSERT INTO public.resources VALUES (1, 'ca86df95c6e6426e99039f03bb652d4b', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-1f576a1ab36a4ba28dad91d3682d16a3', '{"id":"d1e6d257a46664e0-c9e671da153ee985","project":"shop","stack":"dev","resource":"api-cd4c497840"}');
INSERT INTO public.resources VALUES (2, '420f0b10ab664125b7370f60032c9b4a', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-0517c579ab584cd3a1618ad4e44a3a6d', '{"id":"a36523a2e7874651-6e66a17feef1b7fa","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}');
INSERT INTO public.resources VALUES (3, '5791e1565f5c4cb0ba4c7cb8d664ca00', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'jobs-f696b99ff9', 1, '{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-330717a6a3494d1493351ebf09e1cb6e', '{"id":"230682a1e5b84d38-49e8ec3bde3a9436","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}');
INSERT INTO public.resources VALUES (4, '6798bb78465049049e467e8b10f76c00', 'https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/', 'default', 'books-b701eedbf1', 1, '{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}', 'op-1bf36ce5985d4640a407c773ff3f7921', '{"id":"56ec2a0f8929850c-f4e7f9b88360f78e","project":"shop","stack":"dev","resource":"books-b701eedbf1"}');
INSERT INTO public.resources VALUES (5, '9f291ad99e5c4ae5ab1feb72d3e98496', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"ca86df95c6e6426e99039f03bb652d4b"},"cron":"0 3 * * *"}', 'op-c3f3d20d20cb4c688d419ecc0d7f7280', '{"id":"eca951e5af241225-61ebeaccb0112b3d","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}');
INSERT INTO public.resources VALUES (6, 'd1dd60aaf4b44c6ab6e4c000bd6825f5', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"420f0b10ab664125b7370f60032c9b4a"},"cron":"30 6 * * 1"}', 'op-4a50bc89019b45359d9033a43f2e72ad', '{"id":"15ee4abf12661ead-710743734a349010","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}');
INSERT INTO public.resources VALUES (7, 'be1e77a4b4f54cb59ba85d0c7198e6c9', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"ca86df95c6e6426e99039f03bb652d4b"},"cron":"0 0 30 2 *"}', 'op-f17978aa3eec49838c8d1b1c1a610681', '{"id":"d9684f39440c1c37-2477a23973ec33eb","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}');
INSERT INTO public.resources VALUES (8, '3aa4d45c6c7c4b11894edc228bbe435a', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/', 'default', 'close', 1, '{"worker":{"resourceUid":"6798bb78465049049e467e8b10f76c00"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}', 'op-a2e77cea803c49339887b48abb294511', '{"id":"6ff58ec9e2a948bd-b91ee4e6be68f16b","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}');
INSERT INTO public.resources VALUES (9, 'c996d88805344465925768268b1b1909', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'report', 1, '{"worker":{"resourceUid":"5791e1565f5c4cb0ba4c7cb8d664ca00"},"cron":"0 9 * 7 *","timezone":"Europe/London"}', 'op-8a732d79aee3414a9832d65d821e6e96', '{"id":"7f9998633732d035-031329383289186d","project":"shop","stack":"dev","resource":"report-81e87248f3"}');
INSERT INTO public.resources VALUES (10, '9a19219b809247a8b57ce71030df361b', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/', 'default', 'poll', 1, '{"worker":{"resourceUid":"5791e1565f5c4cb0ba4c7cb8d664ca00"},"cron":"*/5 * * 6 1-5"}', 'op-f880455301eb4240b900813648beacc7', '{"id":"2a741c1aae6e6c43-08fc84dfb5f8a82b","project":"shop","stack":"dev","resource":"poll-d614038aa3"}');
INSERT INTO public.runs VALUES (1, 5, '9f291ad99e5c4ae5ab1feb72d3e98496', 'cleanup-2fa31c1b0d', 'default', 1, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118001.0464802, 1799118001.0515814, '9399436c324b', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (2, 5, '9f291ad99e5c4ae5ab1feb72d3e98496', 'cleanup-2fa31c1b0d', 'default', 1, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.6675253, 1799204401.6749585, '9399436c324b', false, NULL, NULL, false, NULL, 1, NULL, NULL);
INSERT INTO public.runs VALUES (3, 5, '9f291ad99e5c4ae5ab1feb72d3e98496', 'cleanup-2fa31c1b0d', 'default', 1, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was running at the time, so no call was made.', NULL, NULL, 1799409601.6421824, NULL, false, NULL, NULL, false, NULL, 0, NULL, NULL);
INSERT INTO public.runs VALUES (4, 9, 'c996d88805344465925768268b1b1909', 'report', 'default', 3, 'jobs-f696b99ff9', 1799409601, NULL, NULL, true, 'running', 'The work started in the background, and has 604800 s to report its end.', 'http://127.0.0.1:27311', 1799409601.8636763, NULL, '9399436c324b', false, 'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0', 1800014401.8730202, false, 'on-call', 1, NULL, NULL);
INSERT INTO public.schedules VALUES (6, 2, '30 6 * * 1', 1799649000, 1799064005.4387317, 1799064005.4387317, NULL, NULL, false);
INSERT INTO public.schedules VALUES (7, 1, '0 0 30 2 *', NULL, 1799064005.4961417, 1799064005.4961417, NULL, NULL, false);
INSERT INTO public.schedules VALUES (8, 4, '0 18 L * *', NULL, 1799064005.5261161, 1799064005.5261161, 'Asia/Tokyo', '2026f', true);
INSERT INTO public.schedules VALUES (9, 3, '0 9 * 7 *', 1814428800, 1799064005.5797658, 1799064005.5797658, 'Europe/London', '2026f', false);
INSERT INTO public.schedules VALUES (10, 3, '*/5 * * 6 1-5', 1811808000, 1799064005.6195612, 1799064005.6195612, NULL, NULL, false);
INSERT INTO public.schedules VALUES (5, 1, '0 3 * * *', 1799463600, 1799064005.433975, 1799409601.6421824, NULL, NULL, false);
INSERT INTO public.sessions VALUES ('cab47bc54f9fe6fa47695b51cd226560bb473da6e891244b41b2469fe7c564fc', 'e3f274c9edcf4dcaafccb4fe2e683abf', 1800014401.8868787);
INSERT INTO public.takoform_cron_version VALUES ('0016');
INSERT INTO public.tokens VALUES ('e3f274c9edcf4dcaafccb4fe2e683abf', 'on-call', 'cd76ce6d2a7dc3ef327f3b1cec8614d6bfe4455366944939eab0220f64bbce5a', 'operate', '["default"]', 1799409601);
INSERT INTO public.troubles VALUES ('default', 'cleanup-2fa31c1b0d', 3, 1799409601.6421824, NULL, 1799409601.6421824);
INSERT INTO public.worker_settings VALUES (3, '{"revision":"1f62736903564e92a599a19e3ce3b53d","urls":["http://127.0.0.1:27311"],"token":true,"headers":["X-Api-Key"],"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrNHD6Ygx593Oc3FO0dC1xUddKjDO_vKd2hvoV3Nxar47IoMhPSwFK_g-fPSVaHFxk4j8TNo1tFt-dGx2im1IDiE-nk4EAgp--06Ufgi2KlGUndeKdeXEh_gls-OsxGPtHe7Lpu1Ibjk8Lan1wKQw7E4ifrcNyTMFMLQHsHHk3IQp_HJlJ23g6hbxc-JmZX1HHyXBDJlQ370vLuY53s7lu3cFkxg=="}}}');
INSERT INTO public.worker_settings VALUES (4, '{"revision":"772aa043350143afb79a43bf99404864","urls":["http://127.0.0.1:27311/close"],"token":false,"headers":["Content-Type"],"query":true,"body":true,"retry_statuses":[429,502,503,504],"retry_for":7200,"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrNHD6nnAynpf9XMuqfyEesSaHi5udcOEKYKySeS20mgSfIS2j3E4Y5Qf1EAUTKM1-91LxmkJlwwk1A8ceX9V3Zo-IDAsmDl5ZLBlN8Y9T3qJYOE4f90PmkXgtQHOUsGu6N_0zIyOU2wOkN615CiqVPJPWdVF8f1DdrQgsFbJ_01ApG4aF80--HKZtNwFCSkhUoRiHgRhuO7PwXGaCnN1y4WFnVIzG5yPjepp3qfsefDTEwzI="}}}');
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
