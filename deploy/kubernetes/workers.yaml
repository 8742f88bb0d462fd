apiVersion: apps/v1
kind: Deployment
metadata:
  name: wugd-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app: wugd-worker }
  template:
    metadata:
      labels: { app: wugd-worker }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: wugd
          args: [worker]
          envFrom:
            - secretRef: { name: wugd-database }
          env:
            # As many as its CPUs. It would otherwise take all of the node's.
            - { name: RAYON_NUM_THREADS, value: "2" }
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: home, mountPath: /var/lib/wugd }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
