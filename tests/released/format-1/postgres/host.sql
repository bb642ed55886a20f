SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.operations (
    id text NOT NULL,
    idempotency_key text NOT NULL,
    fingerprint text NOT NULL,
    action text NOT NULL,
    resource_uid text NOT NULL,
    generation bigint NOT NULL,
    created_at double precision NOT NULL
);
CREATE TABLE public.replicas (
    id text NOT NULL,
    beats bigint NOT NULL,
    beat_at double precision NOT NULL
);
CREATE TABLE public.resources (
    id bigint NOT NULL,
    uid text NOT NULL COLLATE pg_catalog."C",
    form text NOT NULL,
    space text NOT NULL,
    name text NOT NULL,
    generation bigint NOT NULL,
    spec text NOT NULL,
    last_operation text NOT NULL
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
    replica text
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
    planned_at double precision NOT NULL
);
CREATE TABLE public.takoform_cron_version (
    version_num character varying(32) NOT NULL
);
ALTER TABLE ONLY public.resources ALTER COLUMN id SET DEFAULT nextval('public.resources_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
INSERT INTO public.operations VALUES ('op-0e02bbade29243178f67261712bc8ae0', '44d034a1-005d-4f90-87ab-c23f9b6af22d', '8fe884a327c7efbabde957c7fa39f751c82ce32c253228a0a9f608a953c58ba8', 'create', 'c10295b824964a039adcd426096e9a48', 1, 1799064002.4574642);
INSERT INTO public.operations VALUES ('op-49263758df1445658567c4cbe1609814', '46ea7f49-e7dc-4ae3-abf6-7699adea431c', '27df696b7d56a77744eb9af2e585cff0f1b07da7fbbe250bcfe03d62ae6ca88a', 'create', '96a6410cf50d44a09b83a9bbe062049c', 1, 1799064002.4706168);
INSERT INTO public.operations VALUES ('op-1d6a32ab33434dbab4e3c66bc65f82ec', 'ed5a51ef-f9ad-406a-ade8-b22aa84165ba', '7c935ea8e477a25625c7edda55fb0cc76bf287849ea5dd8106514a53adc330de', 'create', 'c50897cecf7b4ca4b212cf6b106c1f7e', 1, 1799064002.494335);
INSERT INTO public.operations VALUES ('op-2e423f8004ea4cf4a1baa0ba4c1d4794', '0efc4d00-d4c5-47ed-82db-f95ab798f4cc', '92a287afea9d3ee442df411134f3e23ebdb2c160cbfcf16c3c9bee4b5ce3b1fe', 'create', '4873d9d7bf8f4a7792cc2a8246b80ea0', 1, 1799064002.5035908);
INSERT INTO public.operations VALUES ('op-5405f4be98b24a43b87415f939448b6c', '25d7d789-9b11-4610-8ebb-654cb07a8103', '7f9a236142685f1604bd7b4cfeaa6d9846bc04836218291f580aff4abbf27a99', 'create', 'c18d844705f44334b25514cc51e98386', 1, 1799064002.5203612);
INSERT INTO public.resources VALUES (1, 'c10295b824964a039adcd426096e9a48', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'prod', 'shop', 1, '{"versions":[{"url":"http://service.invalid","handlers":["scheduled"],"weight":9000},{"url":"http://service.invalid/canary","handlers":["scheduled"],"weight":1000}],"timeoutSeconds":20}', 'op-0e02bbade29243178f67261712bc8ae0');
INSERT INTO public.resources VALUES (2, '96a6410cf50d44a09b83a9bbe062049c', 'https://forms.pulumi-takoform.example/HttpWorker/0.1.0/', 'default', 'api-cd4c497840', 1, '{"versions":[{"url":"http://service.invalid","handlers":["fetch","scheduled"],"weight":10000}],"timeoutSeconds":300}', 'op-49263758df1445658567c4cbe1609814');
INSERT INTO public.resources VALUES (3, 'c50897cecf7b4ca4b212cf6b106c1f7e', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'prod', 'digest', 1, '{"worker":{"resourceUid":"c10295b824964a039adcd426096e9a48"},"cron":"30 6 * * 1"}', 'op-1d6a32ab33434dbab4e3c66bc65f82ec');
INSERT INTO public.resources VALUES (4, '4873d9d7bf8f4a7792cc2a8246b80ea0', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'cleanup-2fa31c1b0d', 1, '{"worker":{"resourceUid":"96a6410cf50d44a09b83a9bbe062049c"},"cron":"0 3 * * *"}', 'op-2e423f8004ea4cf4a1baa0ba4c1d4794');
INSERT INTO public.resources VALUES (5, 'c18d844705f44334b25514cc51e98386', 'https://forms.pulumi-takoform.example/WorkerCronTrigger/0.1.0/', 'default', 'paused-9e18a964c8', 1, '{"worker":{"resourceUid":"96a6410cf50d44a09b83a9bbe062049c"},"cron":"0 0 30 2 *"}', 'op-5405f4be98b24a43b87415f939448b6c');
INSERT INTO public.runs VALUES (1, 4, '4873d9d7bf8f4a7792cc2a8246b80ea0', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799118000, 1799118000, NULL, false, 'accepted', '', 'http://service.invalid', 1799118001.1078413, 1799118001.1105611, '705657ed155a');
INSERT INTO public.runs VALUES (2, 4, '4873d9d7bf8f4a7792cc2a8246b80ea0', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799204400, 1799204400, NULL, false, 'fault', 'Le disque est plein à 100 %.', 'http://service.invalid', 1799204401.8336318, 1799204401.8358932, '705657ed155a');
INSERT INTO public.runs VALUES (3, 4, '4873d9d7bf8f4a7792cc2a8246b80ea0', 'cleanup-2fa31c1b0d', 'default', 2, 'api-cd4c497840', 1799290800, NULL, 1799377200, false, 'missed', 'No host was firing while the window was open.', NULL, NULL, 1799409601.8890975, NULL);
INSERT INTO public.schedules VALUES (3, 1, '30 6 * * 1', 1799649000, 1799064002.5020127, 1799064002.5020127);
INSERT INTO public.schedules VALUES (5, 2, '0 0 30 2 *', NULL, 1799064002.5234478, 1799064002.5234478);
INSERT INTO public.schedules VALUES (4, 2, '0 3 * * *', 1799463600, 1799064002.5070512, 1799409601.8890975);
INSERT INTO public.takoform_cron_version VALUES ('0001');
SELECT pg_catalog.setval('public.resources_id_seq', 5, true);
SELECT pg_catalog.setval('public.runs_id_seq', 3, true);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_key UNIQUE (idempotency_key);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);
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
ALTER TABLE ONLY public.takoform_cron_version
    ADD CONSTRAINT takoform_cron_version_pkc PRIMARY KEY (version_num);
CREATE INDEX operations_age ON public.operations USING btree (created_at);
CREATE INDEX resources_listing ON public.resources USING btree (space, uid);
CREATE INDEX runs_history ON public.runs USING btree (trigger_name, space, id);
CREATE INDEX runs_running ON public.runs USING btree (replica) WHERE (outcome = 'running'::text);
CREATE INDEX schedules_due ON public.schedules USING btree (next_at);
CREATE INDEX schedules_planned ON public.schedules USING btree (planned_at);
CREATE INDEX schedules_worker ON public.schedules USING btree (worker_id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_trigger_id_fkey FOREIGN KEY (trigger_id) REFERENCES public.resources(id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.resources(id);
