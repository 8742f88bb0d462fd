apiVersion: apps/v1
kind: Deployment
metadata:
  name: wugd
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: wugd }
  template:
    metadata:
      labels: { app: wugd }
    spec:
      # Otherwise Kubernetes sets WUGD_PORT, to the address of the service below.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: wugd }
      containers:
        - name: server
          image: wugd
          args: [serve, --no-worker]
          envFrom:
            - secretRef: { name: wugd-database }
          env:
            - { name: WUGD_DRAIN_SECONDS, value: "10" }
            - { name: WUGD_TLS_CERTIFICATE, value: /etc/wugd/tls/tls.crt }
            - { name: WUGD_TLS_KEY, value: /etc/wugd/tls/tls.key }
          ports:
            - { name: rest, containerPort: 8000 }
            - { name: grpc, containerPort: 50051 }
          startupProbe:
            httpGet: { path: /healthz, port: rest, scheme: HTTPS }
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: { path: /readyz, port: rest, scheme: HTTPS }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: rest, scheme: HTTPS }
            timeoutSeconds: 10
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /var/lib/wugd }
            - { name: tmp, mountPath: /tmp }
            - { name: tls, mountPath: /etc/wugd/tls, readOnly: true }
      volumes:
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        - name: tls
          secret: { secretName: wugd-tls }
---
# With no ingress, no log holds a participant's token, and callers keep their own addresses.
apiVersion: v1
kind: Service
metadata:
  name: wugd
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: { app: wugd }
  ports:
    - { name: rest, port: 443, targetPort: rest }
    - { name: grpc, port: 50051, targetPort: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wugd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: wugd }
