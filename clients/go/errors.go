package wugd

import (
	"cmp"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Code is a kind of failure, the same in every client. Test for one with errors.Is.
type Code string

const (
	InvalidInput     Code = "invalid_input"
	TooLarge         Code = "too_large"
	NotFound         Code = "not_found"
	Unauthenticated  Code = "unauthenticated"
	Forbidden        Code = "forbidden"
	RateLimited      Code = "rate_limited"
	Unavailable      Code = "unavailable"
	TimedOut         Code = "timed_out"
	Cancelled        Code = "cancelled"
	DeadlineExceeded Code = "deadline_exceeded"
	Internal         Code = "internal"
)

func (c Code) Error() string { return string(c) }

// Error is the failure of a call or a job.
type Error struct {
	Code Code
	// Message names the place and the cause.
	Message string
	status  *status.Status
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

func (e *Error) Unwrap() error { return e.Code }

// GRPCStatus keeps status.Code working. A job's error has no status.
func (e *Error) GRPCStatus() *status.Status { return e.status }

// For failures that come from gRPC or a proxy, and so carry no code of wugd's.
var fromStatus = map[codes.Code]Code{
	codes.ResourceExhausted: TooLarge,
	codes.Unavailable:       Unavailable,
	codes.Canceled:          Cancelled,
	codes.DeadlineExceeded:  DeadlineExceeded,
	codes.Unimplemented:     NotFound,
}

func typed(err error, trailer metadata.MD) error {
	if err == nil {
		return nil
	}
	failure := status.Convert(err)
	code := cmp.Or(fromStatus[failure.Code()], Internal)
	if own := trailer.Get("wugd-code"); len(own) > 0 {
		code = Code(own[0])
	}
	return &Error{code, failure.Message(), failure}
}
