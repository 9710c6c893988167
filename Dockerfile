# A worker of the fleet, with no agent in it. docs/reference/running/fleet.md says how to add yours. This has not been built or run.
FROM node:22-bookworm AS package
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

# Not Alpine: Temporal's worker needs glibc.
FROM node:22-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap tini && rm -rf /var/lib/apt/lists/*
COPY --from=package /tmp/pawl-*.tgz /tmp/
RUN npm install --global --ignore-scripts /tmp/pawl-*.tgz \
      pg @temporalio/client @temporalio/worker @temporalio/workflow @temporalio/activity \
    && rm /tmp/pawl-*.tgz
USER node
WORKDIR /home/node
# tini collects the processes that agents leave, and passes SIGTERM on.
ENTRYPOINT ["tini", "--", "pawl"]
CMD ["worker"]
