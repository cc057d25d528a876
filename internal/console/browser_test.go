//go:build integration

package console

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const browserTimeout = 3 * time.Minute

// browser is headless Chromium on a site. The test fails on any console error, uncaught exception or violation of the
// content policy, and on any request to another origin.
type browser struct {
	*site
	ctx context.Context
}

func (s *site) browser() browser {
	var mu sync.Mutex
	var faults []string
	listen := func(event any) {
		mu.Lock()
		defer mu.Unlock()
		if fault := s.faultIn(event); fault != "" {
			faults = append(faults, fault)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), browserTimeout)
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1366, 768),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	ctx, leave := chromedp.NewContext(ctx, chromedp.WithListener(listen))
	s.T.Cleanup(func() {
		leave()
		stop()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			s.T.Errorf("in the browser: %s", fault)
		}
	})
	return browser{s, ctx}
}

func (s *site) faultIn(event any) string {
	// A form that is refused, as the walk has some, makes both Chromium and htmx log the status.
	const refused = " 422 "
	var fault string
	switch e := event.(type) {
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError {
			fault = e.Entry.Text
		}
	case *runtime.EventConsoleAPICalled:
		fault = fmt.Sprintf("console.%s: %s", e.Type, e.Args[0].Value)
	case *runtime.EventExceptionThrown:
		return e.ExceptionDetails.Text + " " + e.ExceptionDetails.Exception.Description
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, s.url+"/") {
			return "a request to " + e.Request.URL
		}
	}
	if strings.Contains(fault, refused) {
		return ""
	}
	return fault
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	b.Must(chromedp.Do(b.ctx, steps...))
}

func (b browser) open(path string) {
	b.T.Helper()
	b.do(chromedp.Navigate(b.url + path))
}

// follow takes steps that load another page, and waits until it has loaded.
func (b browser) follow(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	_, err := chromedp.RunResponse(b.ctx, steps...)
	b.Must(err)
}

// await waits until a JavaScript expression holds on the page.
func (b browser) await(condition string) {
	b.T.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](condition, chromedp.WithPollingInterval(50*time.Millisecond)))
	if err != nil {
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		b.T.Fatalf("waiting for %s: %v; the page shows:\n%s", condition, err, shown)
	}
}

// sees waits until some element that the selector finds shows the text.
func (b browser) sees(selector, text string) {
	b.T.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.innerText.includes(%q))", selector, text))
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func write(selector, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS(selector), text)
}

// overwrite types in place of what the focused field holds.
func overwrite(text string) chromedp.Action[chromedp.Void] {
	return func(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
		return chromedp.Void{}, chromedp.Do(ctx, chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"), chromedp.KeyEvent(text))
	}
}

// press clicks the button or link with this label, in one step, since the page may refresh itself between two.
func press(label string) chromedp.Action[chromedp.Void] {
	return chromedp.Evaluate[chromedp.Void](fmt.Sprintf(
		"[...(document.querySelector(':modal') ?? document).querySelectorAll('a, button')].find(e => e.checkVisibility() && e.innerText.trim() === %q).click()", label))
}
