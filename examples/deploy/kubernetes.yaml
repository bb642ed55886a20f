# Two replicas of the embedded host, on a PostgreSQL that you run. docs/reference/serve.md says how to make the Secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: takoform-cron
spec:
  replicas: 2
  strategy:
    rollingUpdate: # An old replica goes only once a new one is ready, so a wrong secret key halts the rollout.
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app: takoform-cron
  template:
    metadata:
      labels:
        app: takoform-cron
    spec:
      terminationGracePeriodSeconds: 630 # Twice the workers' longest timeout_seconds, and 30 s.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: takoform-cron
      containers:
        - name: host
          image: takoform-cron # The name under which you pushed the Dockerfile's image.
          env:
            - name: TAKOFORM_PUBLIC_URL
              value: https://cron.example # The origin of your TLS ingress.
            - name: TAKOFORM_DATABASE_FILE
              value: /run/secrets/takoform/database
            - name: TAKOFORM_TOKEN_FILE
              value: /run/secrets/takoform/token
            - name: TAKOFORM_SECRET_KEY_FILE
              value: /run/secrets/takoform/secret-key
          ports:
            - name: http
              containerPort: 8787
          startupProbe: # The port opens once the database has been migrated.
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe: # Not /readyz: a restart does not bring a database back, and would end the calls in flight.
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: # SIGTERM closes the port, so first let the Service stop sending to it.
              exec:
                command: [sleep, "5"]
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: secrets
              mountPath: /run/secrets/takoform
              readOnly: true
      volumes:
        - name: secrets
          secret:
            secretName: takoform-cron
            defaultMode: 0440
---
apiVersion: v1
kind: Service
metadata:
  name: takoform-cron
spec:
  selector:
    app: takoform-cron
  ports:
    - name: http
      port: 8787
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: takoform-cron
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: takoform-cron
