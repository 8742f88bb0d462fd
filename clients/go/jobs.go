package wugd

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"wugd/wugdv1"
)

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
	jobs := wugdv1.NewJobServiceClient(conn)
	// Unlike a stream, polling outlives a restart of the server.
	for pause := 50 * time.Millisecond; ; pause = min(pause*3/2, 2*time.Second) {
		shown, err := jobs.ShowJob(ctx, &wugdv1.JobRequest{Job: job})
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
		select {
		case <-ctx.Done():
			return typed(status.FromContextError(ctx.Err()).Err(), nil)
		case <-time.After(pause):
		}
	}
}
