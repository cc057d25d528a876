FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w" -o /genietrail ./cmd/genietrail

# Alpine brings the root certificates, and the wget that checks health.
FROM alpine:3.22
COPY --from=build /genietrail /usr/local/bin/genietrail
USER 65532:65532
# Off loopback, the service starts only with a certificate or with GENIETRAIL_PLAIN_HTTP=true.
ENV GENIETRAIL_LISTEN=0.0.0.0:8470
EXPOSE 8470
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD wget -q -Y off --no-check-certificate -O /dev/null "http${GENIETRAIL_TLS_CERT:+s}://127.0.0.1:${GENIETRAIL_LISTEN##*:}/readyz" || exit 1
ENTRYPOINT ["genietrail"]
CMD ["serve"]
