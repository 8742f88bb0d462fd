// Package wugd connects to the wugd service over gRPC. Its messages and stubs are in wugd/wugdv1.
package wugd

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"io"
	"math"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"wugd/wugdv1"
)

//go:embed retries.json
var retries string

// Options are a connection's settings.
type Options struct {
	// Key is needed for all but public models and participants' own calls.
	Key string
	// Timeout is the deadline of a unary call whose context has none: by default two minutes.
	Timeout time.Duration
	// Credentials are TLS with the system's roots by default. Use insecure.NewCredentials() for a
	// server without TLS.
	Credentials credentials.TransportCredentials
}

// Connect gives a connection for any stub, as in wugdv1.NewGrammarServiceClient(conn). Its calls
// carry the key, are repeated where that is safe, and fail with an *Error.
func Connect(address string, options Options) (*grpc.ClientConn, error) {
	return grpc.NewClient(address,
		grpc.WithTransportCredentials(cmp.Or(options.Credentials, credentials.NewTLS(nil))),
		grpc.WithDefaultServiceConfig(retries),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(
			grpc.MaxCallRecvMsgSize(math.MaxInt32),
			// By default, a request of over 256 kB is never repeated.
			grpc.MaxRetryRPCBufferSize(math.MaxInt32),
		),
		grpc.WithUnaryInterceptor(options.unary),
		grpc.WithStreamInterceptor(options.stream),
	)
}

func (o Options) withKey(ctx context.Context) context.Context {
	if o.Key == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+strings.TrimSpace(o.Key))
}

func (o Options) unary(ctx context.Context, method string, request, result any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if _, has := ctx.Deadline(); !has {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cmp.Or(o.Timeout, 2*time.Minute))
		defer cancel()
	}
	// Without an idempotency key, a retry could queue the job twice.
	if job, ok := request.(*wugdv1.SubmitJobRequest); ok && job.IdempotencyKey == nil {
		job = proto.CloneOf(job)
		job.IdempotencyKey = proto.String(rand.Text())
		request = job
	}
	var trailer metadata.MD
	options = append([]grpc.CallOption{grpc.Trailer(&trailer)}, options...)
	err := invoke(o.withKey(ctx), method, request, result, conn, options...)
	return typed(err, trailer)
}

func (o Options) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn,
	method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := open(o.withKey(ctx), desc, conn, method, options...)
	if err != nil {
		return nil, typed(err, nil)
	}
	return typedStream{stream}, nil
}

type typedStream struct{ grpc.ClientStream }

func (s typedStream) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	if err == nil || err == io.EOF {
		return err
	}
	return typed(err, s.Trailer())
}
