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
    keyed_by_match boolean DEFAULT false NOT NULL,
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
INSERT INTO public.alert_channels VALUES ('59e0773b110c3cc8484974f33f9e2502', NULL, 1799409600.077256, 1799409600.127759, NULL, 0, 1799409600.163539);
INSERT INTO public.alerts VALUES (1, '59e0773b110c3cc8484974f33f9e2502', 'default', 'cleanup-2fa31c1b0d', 'fault: Le disque est plein à 100 %.', 1799204401.9528344, 1, NULL, NULL, NULL, true, 0, NULL, 6, 1799204400);
INSERT INTO public.answering VALUES (1);
INSERT INTO public.answering VALUES (5);
INSERT INTO public.change_log VALUES (1, 1799064002.861916, 'host', 'created', 'default', 'api-cd4c497840', NULL, '{"url": [null, "http://service.invalid"], "handlers": [null, "fetch, scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (2, 1799064002.902103, 'host', 'created', 'prod', 'shop', NULL, '{"url": [null, "http://service.invalid, http://service.invalid/canary"], "weights": [null, "9000, 1000"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "20"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (3, 1799064002.9580011, 'host', 'created', 'default', 'books-b701eedbf1', NULL, '{"url": [null, "http://127.0.0.1:27311/close"], "method": [null, "PUT"], "expect": [null, "done"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (4, 1799064002.9660738, 'host', 'created', 'default', 'ledger-b562a133d6', NULL, '{"url": [null, "http://127.0.0.1:27311/ledger"], "method": [null, "POST"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (5, 1799064003.0300548, 'host', 'edited', 'default', 'books-b701eedbf1', NULL, '{"retry_for": [null, "2 h"], "headers": [null, "[secret]"], "query": [null, "[secret]"], "body": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (6, 1799064003.0323544, 'host', 'edited', 'default', 'ledger-b562a133d6', NULL, '{"retry_for": [null, "1 h"], "retries": [null, "2"], "accept_statuses": [null, "302"], "auth": [null, "[OAuth2Client]"], "query": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (7, 1799064003.2457376, 'host', 'created', 'default', 'jobs-f696b99ff9', NULL, '{"url": [null, "http://127.0.0.1:27311"], "handlers": [null, "scheduled"], "timeout_seconds": [null, "300"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (8, 1799064003.2977896, 'host', 'created', 'default', 'cleanup-2fa31c1b0d', 'api-cd4c497840', '{"cron": [null, "0 3 * * *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (9, 1799064003.315709, 'host', 'edited', 'default', 'jobs-f696b99ff9', NULL, '{"retry_statuses": [null, "503"], "token": [null, "[secret]"], "headers": [null, "[secret]"]}');
INSERT INTO public.change_log VALUES (10, 1799064003.3445473, 'host', 'created', 'prod', 'digest', 'shop', '{"cron": [null, "30 6 * * 1"], "worker": [null, "shop"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (11, 1799064003.385097, 'host', 'created', 'default', 'close', 'books-b701eedbf1', '{"cron": [null, "0 18 L * *"], "timezone": [null, "Asia/Tokyo"], "worker": [null, "books-b701eedbf1"], "paused": [null, "true"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (12, 1799064003.4140058, 'host', 'created', 'default', 'paused-9e18a964c8', 'api-cd4c497840', '{"cron": [null, "0 0 30 2 *"], "worker": [null, "api-cd4c497840"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (13, 1799064003.4269257, 'host', 'created', 'default', 'audit', 'ledger-b562a133d6', '{"cron": [null, "0 6 1 8 *"], "timezone": [null, "UTC"], "worker": [null, "ledger-b562a133d6"], "catch_up": [null, "12 h"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (14, 1799064003.4467907, 'host', 'created', 'default', 'poll', 'jobs-f696b99ff9', '{"cron": [null, "*/5 * * 6 1-5"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (15, 1799064003.4569921, 'host', 'created', 'default', 'report', 'jobs-f696b99ff9', '{"cron": [null, "0 9 * 7 *"], "timezone": [null, "Europe/London"], "worker": [null, "jobs-f696b99ff9"], "stack": [null, "shop/dev"]}');
INSERT INTO public.change_log VALUES (16, 1799409602.0453162, 'on-call', 'paused', 'default', 'poll', 'jobs-f696b99ff9', '{"reason": [null, "Moving house"]}');
INSERT INTO public.change_log VALUES (17, 1799409602.0732365, 'on-call', 'paused', 'default', 'audit', 'ledger-b562a133d6', '{"reason": [null, "Audit"]}');
INSERT INTO public.host_identity VALUES ('f25c07f561154e0183f301b11546b19e', 1799409601.912987);
INSERT INTO public.pauses VALUES (11, '', 'on-call', 'Moving house', 1799409602, NULL, false);
INSERT INTO public.pauses VALUES (10, 'worker ledger', 'on-call', 'Audit', 1799409602, NULL, false);
INSERT INTO public.report_secrets VALUES (4, '[{"a637cb37c361": "gAAAAABrOEwvu_CXJ2nRTIa1J0DUdqNzoGIdy9iXkrKFVephDhpyEjhDX56VLTkp8NO1jpiHxOGsVJNhFM2BlWRBROIiv6ZozVQw77IEF_I30CJGJR_2VwD-jg1ybeW2OjYJ6p4rpxcP_ODOyYpoFyitiTlJvmeLGx2FQtMeXOOPbZEof6sfs1FSnERB528MPzHDLYP-7w_bnQR4p_959eXYnKfVSWDXgGL58Rt5n3qoqzlMnP1gwZE="}]');
INSERT INTO public.resources VALUES (1, 'c33e86e176b94b28906901fa9796aff1', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-e74ef1f6fa674b5b88aa10cf8d4a0276', '{"id":"2e7e33d2a90a791c-e70c1206553c1b28","project":"shop","stack":"dev","resource":"api-cd4c497840"}', 'api', 'http://service.invalid');
INSERT INTO public.resources VALUES (2, 'f6a87a6770f54b8abc0711ccd16fc4c1', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-fb27f07870514714aec562e21f6b5cb2', '{"id":"f1292b6366e99bd7-a846d786608bc21b","project":"shop","stack":"dev","resource":"shop-eb24c55dcc"}', 'shop', 'http://service.invalid');
INSERT INTO public.resources VALUES (3, '4dfe16070afb4c81aedebcb2beb207e3', 'https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/', 'default', 'books-b701eedbf1', 1, '{"url":"http://127.0.0.1:27311/close","method":"PUT","expect":"done","timeoutSeconds":300}', 'op-c5b1a022996446c8bbc78694aa22d388', '{"id":"ce730c925db3388b-428485fccba98341","project":"shop","stack":"dev","resource":"books-b701eedbf1"}', 'books', 'http://127.0.0.1:27311');
INSERT INTO public.resources VALUES (4, 'a6319e752b1b4105b12430a2f651e36d', 'https://forms.pulumi-takoform.example/HttpEndpoint/0.1.0/', 'default', 'ledger-b562a133d6', 1, '{"url":"http://127.0.0.1:27311/ledger","method":"POST","expect":null,"timeoutSeconds":300}', 'op-610494391b424723ad2f8fabdcab7d65', '{"id":"440f76124ab342c2-a48eab9e23510abf","project":"shop","stack":"dev","resource":"ledger-b562a133d6"}', 'ledger', 'http://127.0.0.1:27311');
INSERT INTO public.resources VALUES (5, '7a5eb69de3984e708fe0a768ac13ad88', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'jobs-f696b99ff9', 1, '{"versions":[{"url":"http://127.0.0.1:27311","handlers":["scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-6dd5e5a8a0344d6391b6597c8dea75ba', '{"id":"5ed0ff360c29cc99-2e157ea870a99607","project":"shop","stack":"dev","resource":"jobs-f696b99ff9"}', 'jobs', 'http://127.0.0.1:27311');
INSERT INTO public.resources VALUES (6, '3dc337dadad24e39805fd98dc059a32f', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"c33e86e176b94b28906901fa9796aff1"},"cron":"0 3 * * *"}', 'op-c95a123613104e89ab9f9ad09fccffe3', '{"id":"7e98f0065bd10927-bbc11e523314e8bf","project":"shop","stack":"dev","resource":"cleanup-2fa31c1b0d"}', 'cleanup', NULL);
INSERT INTO public.resources VALUES (7, '3bc9aa1238c149cbb58ad5fb2cd607eb', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"f6a87a6770f54b8abc0711ccd16fc4c1"},"cron":"30 6 * * 1"}', 'op-e0043b19fbde47018d58fa50575ee0bd', '{"id":"3c60c6917904bdb9-6316be63b0d31cea","project":"shop","stack":"dev","resource":"digest-e924efc0a2"}', 'digest', NULL);
INSERT INTO public.resources VALUES (8, '337ba2d2680646b6bd4383e548a1864b', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.2.0/', 'default', 'close', 1, '{"worker":{"resourceUid":"4dfe16070afb4c81aedebcb2beb207e3"},"cron":"0 18 L * *","timezone":"Asia/Tokyo"}', 'op-04bb5c39d7db41d282406b98c13a639a', '{"id":"e5fea7b0fd739f5e-cedb457f66fd76f5","project":"shop","stack":"dev","resource":"close-c7ca29ed2c"}', 'close', NULL);
INSERT INTO public.resources VALUES (9, '7489daf629b04d0ca670a45ef2adf0d2', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"c33e86e176b94b28906901fa9796aff1"},"cron":"0 0 30 2 *"}', 'op-146fbfcc1c2e4a21b1df6e3a9bee172f', '{"id":"176c3d37af2dc6ad-850fa27427891f9f","project":"shop","stack":"dev","resource":"paused-9e18a964c8"}', 'paused', NULL);
INSERT INTO public.resources VALUES (10, '2438c38bad9245939e8c97ed3021a5ae', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'audit', 1, '{"worker":{"resourceUid":"a6319e752b1b4105b12430a2f651e36d"},"cron":"0 6 1 8 *","timezone":"UTC"}', 'op-704e9a04ce124fc083ade3d161507726', '{"id":"f5a461c2ca68f166-33c268bf5620ccfe","project":"shop","stack":"dev","resource":"r-dca503874d"}', '決算', NULL);
INSERT INTO public.resources VALUES (11, '908fd9e2983a4dd2a1309fdb5bb356bc', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.2.0/', 'default', 'poll', 1, '{"worker":{"resourceUid":"7a5eb69de3984e708fe0a768ac13ad88"},"cron":"*/5 * * 6 1-5"}', 'op-75f2fd46d70a4fa1bb3640ec9a19ff1d', '{"id":"b702883bf017f8f1-872aabad69beec0c","project":"shop","stack":"dev","resource":"poll-d614038aa3"}', 'poll', NULL);
INSERT INTO public.resources VALUES (12, '9336fee36fe04b6183a717c2ec4d5448', 'https://forms.pulumi-takoform.example/TimezoneSchedule/0.1.0/', 'default', 'report', 1, '{"worker":{"resourceUid":"7a5eb69de3984e708fe0a768ac13ad88"},"cron":"0 9 * 7 *","timezone":"Europe/London"}', 'op-1d59e4ebe6604a0ab012c918aa47e87f', '{"id":"4b23e111a4a60da8-cce70801da13fe07","project":"shop","stack":"dev","resource":"report-81e87248f3"}', 'report', NULL);
INSERT INTO public.runs VALUES (1, 6, '3dc337dadad24e39805fd98dc059a32f', 'cleanup-2fa31c1b0d', 'default', 1, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118000.4610543, 1799118000.4676375, '35f295ab2c79', false, NULL, NULL, NULL, 1, NULL, NULL, 'ended', false, false, 0, NULL, NULL, NULL, 1799118000.4560184, NULL, NULL, 200, NULL, true);
INSERT INTO public.runs VALUES (2, 6, '3dc337dadad24e39805fd98dc059a32f', 'cleanup-2fa31c1b0d', 'default', 1, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.9497695, 1799204401.9528344, '35f295ab2c79', false, NULL, NULL, NULL, 1, NULL, NULL, 'ended', false, false, 0, NULL, NULL, NULL, 1799204401.9465685, NULL, NULL, 200, NULL, true);
INSERT INTO public.runs VALUES (3, 6, '3dc337dadad24e39805fd98dc059a32f', 'cleanup-2fa31c1b0d', 'default', 1, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was running at the time, so no call was made.', NULL, NULL, 1799409601.9299552, NULL, false, NULL, NULL, NULL, 0, NULL, NULL, 'ended', false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true);
INSERT INTO public.runs VALUES (4, 12, '9336fee36fe04b6183a717c2ec4d5448', 'report', 'default', 5, 'jobs-f696b99ff9', 1799409602, NULL, NULL, true, 'running', 'The work started in the background, and has 604800 s to report its end.', 'http://127.0.0.1:27311', 1799409602.1513708, NULL, '35f295ab2c79', false, 'b1e86281a8ae6b3964ba6d2dcf7afe49255cef7506dc4fb679dec263a6e541f0', 1800014402.1591458, 'on-call', 1, NULL, NULL, 'working', false, false, 0, NULL, NULL, NULL, 1799409602.1417024, 1799409662.0934515, NULL, 200, NULL, false);
INSERT INTO public.schedules VALUES (7, 2, '30 6 * * 1', 1799649000, 1799064003.325245, 1799064003.325245, NULL, NULL, false, NULL);
INSERT INTO public.schedules VALUES (8, 3, '0 18 L * *', NULL, 1799064003.380492, 1799064003.380492, 'Asia/Tokyo', '2026f', true, NULL);
INSERT INTO public.schedules VALUES (9, 1, '0 0 30 2 *', NULL, 1799064003.4019113, 1799064003.4019113, NULL, NULL, false, NULL);
INSERT INTO public.schedules VALUES (10, 4, '0 6 1 8 *', 1817100000, 1799064003.4235468, 1799064003.4235468, 'UTC', '2026f', false, 43200);
INSERT INTO public.schedules VALUES (11, 5, '*/5 * * 6 1-5', 1811808000, 1799064003.4405758, 1799064003.4405758, NULL, NULL, false, NULL);
INSERT INTO public.schedules VALUES (12, 5, '0 9 * 7 *', 1814428800, 1799064003.4533203, 1799064003.4533203, 'Europe/London', '2026f', false, NULL);
INSERT INTO public.schedules VALUES (6, 1, '0 3 * * *', 1799463600, 1799064003.276629, 1799409601.9188282, NULL, NULL, false, NULL);
INSERT INTO public.sessions VALUES ('a0be886010673994a372ca2148c39cfa8ff2e0dcee8c24d636c33c296d1fdedd', 'cf0a660793d14b3db2b37a306646a0fa', 1800014402.1727045);
INSERT INTO public.takoform_cron_version VALUES ('0021');
INSERT INTO public.tokens VALUES ('cf0a660793d14b3db2b37a306646a0fa', 'on-call', '9be2b1326516fc2e5e9ad9a3794b9c0103e1c89d9218dd5237d33e3cbeb328d7', 'operate', '["default"]', 1799409602);
INSERT INTO public.trigger_health VALUES (6, 3, 1799409601.9299552, 1799377200, 1799204400, NULL);
INSERT INTO public.worker_settings VALUES (3, '{"revision":"93319bca1a0048ec80ae4f338e5a670f","urls":["http://127.0.0.1:27311/close"],"bindings":{"http://127.0.0.1:27311/close":{"a637cb37c361":"gAAAAABrOEwvfWh2hDhY6SGV7M6sLf4Gk0q-g_jg-fPY_6XsTHnQmCAW8nmwAXNCtiqsoT4SlylpLxp-6Jc0yvgZFoV_d17OU2VInF_qWN-dkImvRioceBKFxX5z-mo0yJmfNr3JZyqwTt0atpRsiLHHotR2zOz52ppSXKWcdyfYtkulNMssTROmidBZZeneBJKVDmgJu7-1yRJfCYhRSdrQReb-uOfBHHrGF6HH_ktgUgcaI43FFWfVQtO6-eYV2NSo3m_AepXXnRL5mVfuLlOg4ahS1OWcHA=="}},"token":false,"headers":["Content-Type"],"auth":null,"query":true,"body":true,"retry_statuses":null,"retry_for":7200,"retries":0,"accept_statuses":[]}');
INSERT INTO public.worker_settings VALUES (4, '{"revision":"9f8621e979fe4f7dbcf4101cdc0710e4","urls":["http://127.0.0.1:27311/ledger"],"bindings":{"http://127.0.0.1:27311/ledger":{"a637cb37c361":"gAAAAABrOEwvwqVK3LECRR0y0Q-o_NN64uji1gNYvxkhGQtHNp-FBr-ztuRwEmhQcY2PqbKZmAuZ805KxTL8IUmn9COzUBwCcMAeFDDJj1wejeEcu3sAlGYE-DLv9Y2IZ_gUMDcHqnZcDIeoei22_Uwd6S_Hd8KDAmb_eHQrUBkdGw9OqmE2q31jJrRNKIQiDSA06-C24AvpT5E9KEYYZOimTOpBxqcX1L-BA01IgjLxfbh9OjzltEa7ySPhHI2g-mXkpsQ0-dTMOKXvUkcPFBlBCsHwQu7t7PK2CbRToqra0EL8S0Hqxz7_t2ALFZaIYbSFhoYVy4Xyo8w420HqdPHqiNKYyOF2iXxkiEEhgAuAktud79CqryAx-8RDnh9iMew_OgKTlQie040F1Qi9btAJ4bJQvWoFiWp_EtQkzQLWpQIJ8c-JVAs="}},"token":false,"headers":[],"auth":"OAuth2Client","query":true,"body":false,"retry_statuses":null,"retry_for":3600,"retries":2,"accept_statuses":[302]}');
INSERT INTO public.worker_settings VALUES (5, '{"revision":"0bf5110248d44e1996fa4796f1237769","urls":["http://127.0.0.1:27311"],"bindings":{"http://127.0.0.1:27311":{"a637cb37c361":"gAAAAABrOEwvu_CXJ2nRTIa1J0DUdqNzoGIdy9iXkrKFVephDhpyEjhDX56VLTkp8NO1jpiHxOGsVJNhFM2BlWRBROIiv6ZozVQw77IEF_I30CJGJR_2VwD-jg1ybeW2OjYJ6p4rpxcP_ODOyYpoFyitiTlJvmeLGx2FQtMeXOOPbZEof6sfs1FSnERB528MPzHDLYP-7w_bnQR4p_959eXYnKfVSWDXgGL58Rt5n3qoqzlMnP1gwZE="}},"token":true,"headers":["X-Api-Key"],"auth":null,"query":false,"body":false,"retry_statuses":[503],"retry_for":0,"retries":0,"accept_statuses":[]}');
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
