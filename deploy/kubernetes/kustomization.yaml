# It expects the secrets wugd-database and wugd-tls. docs/deployment.md says how to make them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - servers.yaml
  - workers.yaml
images:
  - name: wugd
    newName: registry.example.org/wugd
    newTag: latest
