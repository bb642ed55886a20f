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
    incident text,
    trigger_id bigint NOT NULL,
    scheduled_for bigint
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
    trigger_id bigint NOT NULL,
    lineage text,
    space text NOT NULL,
    name text NOT NULL,
    cron text,
    zone text,
    next_at bigint,
    deleted_at double precision NOT NULL,
    awaited boolean NOT NULL,
    place text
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
    trigger_id bigint NOT NULL,
    scope text NOT NULL,
    paused_by text NOT NULL,
    reason text,
    paused_at double precision NOT NULL,
    until double precision,
    has_run boolean NOT NULL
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
    owner text,
    program_name text,
    service text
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
    asked_by text,
    tries integer DEFAULT 0 NOT NULL,
    retry_at double precision,
    beat_at double precision,
    state text DEFAULT 'ended'::text NOT NULL,
    to_endpoint boolean DEFAULT false NOT NULL,
    has_left boolean DEFAULT false NOT NULL,
    retries_used integer DEFAULT 0 NOT NULL,
    makes_good bigint,
    waits_for bigint,
    settled_at double precision,
    sent_at double precision,
    closes_at double precision,
    late_at double precision,
    status integer,
    request_id text,
    CONSTRAINT runs_state CHECK ((((state = 'queued'::text) AND (outcome = 'running'::text) AND (finished_at IS NULL) AND (report_by IS NULL) AND (beat_at IS NULL) AND (retry_at IS NULL)) OR ((state = 'sent'::text) AND (outcome = 'running'::text) AND (finished_at IS NULL) AND (report_by IS NULL) AND (beat_at IS NULL) AND (retry_at IS NULL) AND (replica IS NOT NULL) AND (started_at IS NOT NULL)) OR ((state = 'waiting'::text) AND (outcome = 'running'::text) AND (finished_at IS NULL) AND (report_by IS NULL) AND (beat_at IS NULL) AND (retry_at IS NOT NULL) AND (replica IS NULL)) OR ((state = 'working'::text) AND (outcome = 'running'::text) AND (finished_at IS NULL) AND (retry_at IS NULL) AND (ticket IS NOT NULL) AND (report_by IS NOT NULL)) OR ((state = 'silent'::text) AND (outcome = 'failed'::text) AND (finished_at IS NOT NULL) AND (retry_at IS NULL) AND (ticket IS NOT NULL)) OR ((state = 'ended'::text) AND (outcome <> 'running'::text) AND (finished_at IS NOT NULL) AND (report_by IS NULL) AND (beat_at IS NULL) AND (retry_at IS NULL))))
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
    paused_in_program boolean DEFAULT false NOT NULL,
    catch_up integer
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
CREATE TABLE public.trigger_health (
    trigger_id bigint NOT NULL,
    failed_run bigint,
    failed_at double precision,
    failed_match bigint,
    failing_since double precision,
    skipped_since bigint
);
CREATE TABLE public.worker_settings (
    worker_id bigint NOT NULL,
    settings text NOT NULL
);
ALTER TABLE ONLY public.alerts ALTER COLUMN id SET DEFAULT nextval('public.alerts_id_seq'::regclass);
ALTER TABLE ONLY public.change_log ALTER COLUMN id SET DEFAULT nextval('public.change_log_id_seq'::regclass);
ALTER TABLE ONLY public.resources ALTER COLUMN id SET DEFAULT nextval('public.resources_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
INSERT INTO public.alert_channels VALUES ('92fd4d15573fe1e538c3b3c512f622d8', NULL, 1799409600.0081193, 1799409600.123262, NULL, 0, 1799409600.1963437);
INSERT INTO public.alerts VALUES (1, '92fd4d15573fe1e538c3b3c512f622d8', 'default', 'cleanup-2fa31c1b0d', 'fault: Le disque est plein à 100 %.', 1799204401.9417462, 1, NULL, NULL, NULL, true, 0, NULL, 7, 1799204400);
INSERT INTO public.answering VALUES (2);
INSERT INTO public.answering VALUES (3);
INSERT INTO public.change_log VALUES (1, 1799064005.0780396, 'host', 'created', 'prod', 'shop', NULL, '{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (2, 1799064005.1440325, 'host', 'created', 'default', 'jobs-f696b99ff9', NULL, '{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (3, 1799064005.1437771, 'host', 'created', 'default', 'api-cd4c497840', NULL, '{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (4, 1799064005.1693075, 'host', 'edited', 'default', 'jobs-f696b99ff9', NULL, '{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (5, 1799064005.1785796, 'host', 'created', 'default', 'ledger-b562a133d6', NULL, '{"url": [null, "http://127.0.0.1:27311/ledger"], "method": [null, "POST"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (6, 1799064005.1957505, 'host', 'edited', 'default', 'ledger-b562a133d6', NULL, '{"retry_for": [null, "1 h"], "retries": [null, "2"], "accept_statuses": [null, "302"], "auth": [null, "[OAuth2Client]"], "query": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (7, 1799064005.206654, 'host', 'created', 'default', 'books-b701eedbf1', NULL, '{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (8, 1799064005.230549, 'host', 'edited', 'default', 'books-b701eedbf1', NULL, '{"retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (9, 1799064005.2442484, 'host', 'created', 'prod', 'digest', 'shop', '{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (10, 1799064005.2784076, 'host', 'created', 'default', 'cleanup-2fa31c1b0d', 'api-cd4c497840', '{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (11, 1799064005.374164, 'host', 'created', 'default', 'paused-9e18a964c8', 'api-cd4c497840', '{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (12, 1799064005.3850172, 'host', 'created', 'default', 'audit', 'ledger-b562a133d6', '{"cron": [null, "0 6 1 8 *"], "timezone": [null, "UTC"], "worker": [null, "ledger-b562a133d6"], "catch_up": [null, "12 h"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (13, 1799064005.4003577, 'host', 'created', 'default', 'poll', 'jobs-f696b99ff9', '{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (14, 1799064005.414904, 'host', 'created', 'default', 'report', 'jobs-f696b99ff9', '{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (15, 1799064005.436092, 'host', 'created', 'default', 'close', 'books-b701eedbf1', '{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (16, 1799409601.9618564, 'on-call', 'paused', 'default', 'poll', 'jobs-f696b99ff9', '{"reason": [null, "Moving house"]}');
INSERT INTO public.change_log VALUES (17, 1799409601.9976335, 'on-call', 'paused', 'default', 'audit', 'ledger-b562a133d6', '{"reason": [null, "Audit"]}');
INSERT INTO public.host_identity VALUES ('86e779bcb4a5462a89be6ba859f76ad7', 1799409601.8621907);
INSERT INTO public.pauses VALUES (10, '', 'on-call', 'Moving house', 1799409601, NULL, false);
INSERT INTO public.pauses VALUES (9, 'worker ledger', 'on-call', 'Audit', 1799409601, NULL, false);
INSERT INTO public.report_secrets VALUES (4, '[{"a637cb37c361":"gAAAAABrN0ac4-wTUUHwAfOpAL7fECjkucIAPgxlvmjx3nwEt4Bu7D8qYmV82XQ7-l2rKmpO7CY-6Jb0JfMG8a-qsVZASrmI95lilrQOTR86c0DOqyqSkxCx-xBdKXXU_IhlGNJwVZVs4QOAus057-bv6tHDOLRNSR4Sg6y_LQLBO87_T5vrNm_F4hWM1wgVoF0fdtUaraZApl7hMb38KpeOi2dRxADhUOL7EfslLO0tHkJ7Cyrj9gI="}]');
INSERT INTO public.resources VALUES (1, '2d117fd57ff34319b310cce3c7065431', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-45adf89a35d04e2dbfd56bdcee4580f8', '{"id":"936f37a12fa6ff00-b8b9eb0f101bd127","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}', 'shop', 'http://service.invalid');
INSERT INTO public.resources VALUES (2, 'dd3abdf7bee245099195f185a75f78dd', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-00cf5ffa5db944a68e59c5d6d4e58d17', '{"id":"c6d070fbb53632d1-a1ac8a4183346060","project":"shop","stack":"dev","resource":"api-cd4c497840"}', 'api', 'http://service.invalid');
INSERT INTO public.resources VALUES (3, '5ec2df94536b4b8abcdb4a1b7cec0f82', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'jobs-f696b99ff9', 1, '{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-60158f804ed6419997a82409af6ec09e', '{"id":"5e7a95c74ad41e53-a7b71eccfc30ac17","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}', 'jobs', 'http://127.0.0.1:27311');
INSERT INTO public.resources VALUES (4, '6b3cc2b038124d8da04eac0e2d648dd5', 'https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/', 'default', 'ledger-b562a133d6', 1, '{"url":"http://127.0.0.1:27311/ledger","method":"POST","expect":null,"timeoutSeconds":300}', 'op-cfe66697f972494499ead923da54420f', '{"id":"798f263104535a7a-b3cffb7793251d31","project":"shop","stack":"dev","resource":"ledger-b562a133d6"}', 'ledger', 'http://127.0.0.1:27311');
INSERT INTO public.resources VALUES (5, '90f861256efe4719a661f39a1392d723', 'https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/', 'default', 'books-b701eedbf1', 1, '{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}', 'op-4e22e2f1acce4ccc9a455b399a4fbbb9', '{"id":"0364f5cf59408a5b-fd9cd1d93b67fc98","project":"shop","stack":"dev","resource":"books-b701eedbf1"}', 'books', 'http://127.0.0.1:27311');
INSERT INTO public.resources VALUES (6, '35d1d9927cd643199773ca137d66546f', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"2d117fd57ff34319b310cce3c7065431"},"cron":"30 6 * * 1"}', 'op-05edbf8476cb4ec3830c320113141245', '{"id":"655acdd2abea6e39-96f45805319101be","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}', 'digest', NULL);
INSERT INTO public.resources VALUES (7, '6f31b9c3a02c43bcbe6d4f58a14bf6f2', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"dd3abdf7bee245099195f185a75f78dd"},"cron":"0 3 * * *"}', 'op-ff573ef3980f422783a009a4b3acc1d5', '{"id":"ba498586d13cdfec-c2cc9297ee9f7531","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}', 'cleanup', NULL);
INSERT INTO public.resources VALUES (8, '3e351ef04e30477395af45ab69efdccd', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"dd3abdf7bee245099195f185a75f78dd"},"cron":"0 0 30 2 *"}', 'op-8e190a24f90949b0a90ae119404a94f5', '{"id":"46a076e90847dfec-aa52c641cec9093a","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}', 'paused', NULL);
INSERT INTO public.resources VALUES (9, '7a60beb39a63452db722e971129252c2', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'audit', 1, '{"worker":{"resourceUid":"6b3cc2b038124d8da04eac0e2d648dd5"},"cron":"0 6 1 8 *","timezone":"UTC"}', 'op-44a782cc3e7d4618b944f3ef8043d4c9', '{"id":"6597ec2f4f60812b-5f9552b99b7cc323","project":"shop","stack":"dev","resource":"r-dca503874d"}', '決算', NULL);
INSERT INTO public.resources VALUES (10, '7d8dfd1d461c46ae8e473dfcf77b8246', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/', 'default', 'poll', 1, '{"worker":{"resourceUid":"5ec2df94536b4b8abcdb4a1b7cec0f82"},"cron":"*/5 * * 6 1-5"}', 'op-c8243b31cdf4496798654e6cac659a8d', '{"id":"f163e4de6b8dca5f-be2763c716bedb13","project":"shop","stack":"dev","resource":"poll-d614038aa3"}', 'poll', NULL);
INSERT INTO public.resources VALUES (11, 'e38812110d9941f4a9d3deb6ea98a0ad', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'report', 1, '{"worker":{"resourceUid":"5ec2df94536b4b8abcdb4a1b7cec0f82"},"cron":"0 9 * 7 *","timezone":"Europe/London"}', 'op-52f5211899b04197a64c5dfe8744c91f', '{"id":"1d2aaddc04e5d646-580f0a2dadd6a3f4","project":"shop","stack":"dev","resource":"report-81e87248f3"}', 'report', NULL);
INSERT INTO public.resources VALUES (12, '611a460c20544353be9919b3c8802d6e', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/', 'default', 'close', 1, '{"worker":{"resourceUid":"90f861256efe4719a661f39a1392d723"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}', 'op-c600f3c0623d43338bd1fc6c7aaebbc3', '{"id":"32bf0f80adb7f468-dc4b2ea16f7ccc3e","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}', 'close', NULL);
INSERT INTO public.runs VALUES (1, 7, '6f31b9c3a02c43bcbe6d4f58a14bf6f2', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118001.0231967, 1799118001.0401769, 'dbd4a0537bea', false, NULL, NULL, NULL, 1, NULL, NULL, 'ended', false, false, 0, NULL, NULL, NULL, 1799118001.016463, NULL, NULL, 200, NULL);
INSERT INTO public.runs VALUES (2, 7, '6f31b9c3a02c43bcbe6d4f58a14bf6f2', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.938169, 1799204401.9417462, 'dbd4a0537bea', false, NULL, NULL, NULL, 1, NULL, NULL, 'ended', false, false, 0, NULL, NULL, NULL, 1799204401.9338567, NULL, NULL, 200, NULL);
INSERT INTO public.runs VALUES (3, 7, '6f31b9c3a02c43bcbe6d4f58a14bf6f2', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was running at the time, so no call was made.', NULL, NULL, 1799409601.8889482, NULL, false, NULL, NULL, NULL, 0, NULL, NULL, 'ended', false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (4, 11, 'e38812110d9941f4a9d3deb6ea98a0ad', 'report', 'default', 3, 'jobs-f696b99ff9', 1799409602, NULL, NULL, true, 'running', 'The work started in the background, and has 604800 s to report its end.', 'http://127.0.0.1:27311', 1799409602.0718775, NULL, 'dbd4a0537bea', false, 'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0', 1800014402.0746958, 'on-call', 1, NULL, NULL, 'working', false, false, 0, NULL, NULL, NULL, 1799409602.0654354, 1799409662.018752, NULL, 200, NULL);
INSERT INTO public.schedules VALUES (6, 1, '30 6 * * 1', 1799649000, 1799064005.2377698, 1799064005.2377698, NULL, NULL, false, NULL);
INSERT INTO public.schedules VALUES (8, 2, '0 0 30 2 *', NULL, 1799064005.37271, 1799064005.37271, NULL, NULL, false, NULL);
INSERT INTO public.schedules VALUES (9, 4, '0 6 1 8 *', 1817100000, 1799064005.379664, 1799064005.379664, 'UTC', '2026f', false, 43200);
INSERT INTO public.schedules VALUES (10, 3, '*/5 * * 6 1-5', 1811808000, 1799064005.3969243, 1799064005.3969243, NULL, NULL, false, NULL);
INSERT INTO public.schedules VALUES (11, 3, '0 9 * 7 *', 1814428800, 1799064005.4104333, 1799064005.4104333, 'Europe/London', '2026f', false, NULL);
INSERT INTO public.schedules VALUES (12, 5, '0 18 L * *', NULL, 1799064005.434531, 1799064005.434531, 'Asia/Tokyo', '2026f', true, NULL);
INSERT INTO public.schedules VALUES (7, 2, '0 3 * * *', 1799463600, 1799064005.2673032, 1799409601.8718643, NULL, NULL, false, NULL);
INSERT INTO public.sessions VALUES ('47ad2fb342cf9e5bda5f609ac116cf5bf954280f4c0749d07b689fc5e0bdfba5', '56ea655094c94b3ba09867c9b0a592b6', 1800014402.0874784);
INSERT INTO public.takoform_cron_version VALUES ('0020');
INSERT INTO public.tokens VALUES ('56ea655094c94b3ba09867c9b0a592b6', 'on-call', 'e83dcd26c0744e8a119d891faa641a8b3fe9c5af5200421b84e30d0c46af2558', 'operate', '["default"]', 1799409601);
INSERT INTO public.trigger_health VALUES (7, 3, 1799409601.8889482, 1799377200, 1799204401.9417462, NULL);
INSERT INTO public.worker_settings VALUES (3, '{"revision":"f3f74d7cea2d43bfa5a3550f5d149949","urls":["http://127.0.0.1:27311"],"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrN0ac4-wTUUHwAfOpAL7fECjkucIAPgxlvmjx3nwEt4Bu7D8qYmV82XQ7-l2rKmpO7CY-6Jb0JfMG8a-qsVZASrmI95lilrQOTR86c0DOqyqSkxCx-xBdKXXU_IhlGNJwVZVs4QOAus057-bv6tHDOLRNSR4Sg6y_LQLBO87_T5vrNm_F4hWM1wgVoF0fdtUaraZApl7hMb38KpeOi2dRxADhUOL7EfslLO0tHkJ7Cyrj9gI="}},"token":true,"headers":["X-Api-Key"],"auth":null,"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"retries":0,"accept_statuses":[]}');
INSERT INTO public.worker_settings VALUES (4, '{"revision":"3c3e5d6c903b4147b63ef50e4d5a0e25","urls":["http://127.0.0.1:27311/ledger"],"bindings":{"http://127.0.0.1:27311/ledger":{"a637cb37c361":"gAAAAABrN0aciZ0OV_1xMQR6WfmshyEAu-I2kooYW1S2MWtRtdJ_bvNrHvEkMFf1aFMw-AJZ68u5S1r5tMcUK6iSZjU8vMsPIgzqZo1nxyuRokyBtz1i45hwd_ZTXAJdkn2OdOXp_LNX59ZpMGmrb8RIS0rDlPAuG1wvjX5Vc82KClAJ7A0RX_FARzZ-YVTYxfz7OPXQ4zP74Xh2KqTMKUO0Dmhyw4V2ZAOEJPdNlDoA0_om5pZOiLshmS4kkMbVk4jZLoGjBGOEviBM3KlVN1_TSvOERPxEzfUmurOZ-RTBdC7r43qrPlavPYDIpoK9OJF2qL3sbBiH4yFnBPiob9qVIupgP1IQZF6xazp68KKx-iYSgCLlnorPey821COgAjP7deyp73vwAeXIXvddjblKETs7BNPUXHHTA4Mcwr-YUYoagvaJsPE="}},"token":false,"headers":[],"auth":"OAuth2Client","query":true,"body":false,"retry_statuses":null,"retry_for":3600,"retries":2,"accept_statuses":[302]}');
INSERT INTO public.worker_settings VALUES (5, '{"revision":"9ff3e3d59cfc4aecaa66530db3d49ad1","urls":["http://127.0.0.1:27311/close"],"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrN0acPHA_4ktWFM0cRGcTBaEtD2xNW1z8Qfi4GIkReuhbnpfeqV0S8-Gz3l-pOMdRJeuoSliAYw2_s08Crg74bKC21yMB6mpvnoGcjWhdESsNvgoWzctvlNqIGSOGng3bkWe9tITrJ1iizgoig0mYUTCyjHDW4q6gRfa_U8KhQVakzV2QqNSWgH4Kc_iiAjvJAmOAV-q-pK-IjoGozakmJiDYKS11cT-NgJa07YYxuN3aEOWZaw1LOnrGH2nCaBurwUzH91EMYZWXLJfN_nZC-Kg0ng=="}},"token":false,"headers":["Content-Type"],"auth":null,"query":true,"body":true,"retry_statuses":null,"retry_for":7200,"retries":0,"accept_statuses":[]}');
SELECT pg_catalog.setval('public.alerts_id_seq', 1, true);
SELECT pg_catalog.setval('public.change_log_id_seq', 17, true);
SELECT pg_catalog.setval('public.resources_id_seq', 12, true);
SELECT pg_catalog.setval('public.runs_id_seq', 4, true);
ALTER TABLE ONLY public.alert_channels
    ADD CONSTRAINT alert_channels_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_trigger UNIQUE (trigger_id, channel);
ALTER TABLE ONLY public.answering
    ADD CONSTRAINT answering_pkey PRIMARY KEY (worker_id);
ALTER TABLE ONLY public.change_log
    ADD CONSTRAINT change_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deleted_triggers
    ADD CONSTRAINT deleted_triggers_pkey PRIMARY KEY (trigger_id);
ALTER TABLE ONLY public.host_identity
    ADD CONSTRAINT host_identity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_key UNIQUE (idempotency_key);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (trigger_id, scope);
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
ALTER TABLE ONLY public.trigger_health
    ADD CONSTRAINT trigger_health_pkey PRIMARY KEY (trigger_id);
ALTER TABLE ONLY public.worker_settings
    ADD CONSTRAINT worker_settings_pkey PRIMARY KEY (worker_id);
CREATE INDEX alerts_failures ON public.alerts USING btree (channel, failure_due_at);
CREATE INDEX alerts_told ON public.alerts USING btree (channel, told, ended_at);
CREATE INDEX change_log_age ON public.change_log USING btree (at);
CREATE INDEX change_log_name ON public.change_log USING btree (name, space, id);
CREATE INDEX deleted_triggers_lineage ON public.deleted_triggers USING btree (lineage);
CREATE INDEX deleted_triggers_name ON public.deleted_triggers USING btree (space, name);
CREATE INDEX deleted_triggers_place ON public.deleted_triggers USING btree (place);
CREATE INDEX operations_age ON public.operations USING btree (created_at);
CREATE INDEX resources_listing ON public.resources USING btree (space, uid);
CREATE INDEX resources_program_name ON public.resources USING btree (program_name);
CREATE INDEX runs_awaiting ON public.runs USING btree (report_by) WHERE (report_by IS NOT NULL);
CREATE INDEX runs_beating ON public.runs USING btree (beat_at) WHERE (beat_at IS NOT NULL);
CREATE INDEX runs_calling ON public.runs USING btree (replica, scheduled_for) WHERE (state = ANY (ARRAY['queued'::text, 'sent'::text]));
CREATE INDEX runs_history ON public.runs USING btree (trigger_name, space, id);
CREATE INDEX runs_late ON public.runs USING btree (late_at) WHERE (late_at IS NOT NULL);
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
