package wugd

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"wugd/wugdv1"
)

const longestOutage = 2 * time.Minute

// Submit queues a long operation, such as "fit" with a FitRequest, and gives the job's ID.
func Submit(ctx context.Context, conn *grpc.ClientConn, operation string,
	request proto.Message) (string, error) {
	packed, err := anypb.New(request)
	if err != nil {
		return "", err
	}
	job, err := wugdv1.NewJobServiceClient(conn).SubmitJob(ctx,
		&wugdv1.SubmitJobRequest{Operation: operation, Request: packed})
	return job.GetJob(), err
}

// Wait fills in a job's result, or gives its error. The job goes on if ctx ends first.
func Wait(ctx context.Context, conn *grpc.ClientConn, job string, result proto.Message) error {
	for pause := 50 * time.Millisecond; ; pause = min(pause*3/2, 2*time.Second) {
		shown, err := poll(ctx, conn, job)
		if err != nil {
			return err
		}
		switch shown.State {
		case "succeeded":
			return shown.Result.UnmarshalTo(result)
		case "failed":
			return &Error{Code: Code(shown.Error.GetCode()), Message: shown.Error.GetMessage()}
		case "cancelled":
			return &Error{Code: Cancelled, Message: "job " + job + " was cancelled"}
		}
		sleep(ctx, pause)
	}
}

// The job outlives a restart of the server and, unlike a stream, so does polling.
func poll(ctx context.Context, conn *grpc.ClientConn, job string) (*wugdv1.ShowJobResult, error) {
	for start := time.Now(); ; sleep(ctx, 500*time.Millisecond) {
		shown, err := wugdv1.NewJobServiceClient(conn).ShowJob(ctx, &wugdv1.JobRequest{Job: job})
		mayPass := errors.Is(err, Unavailable) || errors.Is(err, RateLimited)
		if !mayPass || time.Since(start) > longestOutage {
			return shown, err
		}
	}
}

// If ctx ends first, the next call says so.
func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}
