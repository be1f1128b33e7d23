"""Runs the voice server and pyttsx3's real drivers over mocks of the Windows and macOS speech APIs.

`MOCK_PLATFORM` is win32 or darwin, and `MOCK_SERVER` is the server's path. The mock synthesisers
write `FRAMES_PER_CHARACTER` frames for each character, at a constant level that identifies the
voice. They fail on a text that contains "unspeakable".
"""

import os
import runpy
import sys
import wave
from collections import deque
from types import ModuleType, SimpleNamespace

import pyttsx3  # noqa: F401 (imports the standard library before `sys.platform` changes)

SAMPLE_RATE, FRAMES_PER_CHARACTER = 22_050, 100
# By voice ID: the macOS locale, the SAPI5 language IDs and the level.
VOICES = {
    "novelty": ("en_US", "409;9", 0.125),
    "english": ("en_US", "409", 0.25),
    "spanish": ("es_MX", "80A", 0.5),
}
DEFAULT_VOICE = "english"

pending_events = deque()  # callbacks that the platform's event loop delivers


def write_speech(path, voice_id, text):
    sample = round(VOICES[voice_id][2] * 2**15).to_bytes(2, "little")
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(sample * FRAMES_PER_CHARACTER * len(text))


def install_module(name, **attributes):
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(attributes)
    return module


def create_sapi_token(voice_id):
    attributes = {"Language": VOICES[voice_id][1], "Gender": "Female", "Age": "Adult"}
    return SimpleNamespace(Id=voice_id, GetDescription=voice_id.title, GetAttribute=attributes.get)


class SpVoice:
    """`Speak` without flags is synchronous; its EndStream event arrives with the next messages."""

    AudioOutputStream = event_sink = None
    Voice = create_sapi_token(DEFAULT_VOICE)

    def GetVoices(self):
        return [create_sapi_token(voice_id) for voice_id in VOICES]

    def Speak(self, text, flags=0):
        if "unspeakable" in text:
            raise OSError("COM error")
        write_speech(self.AudioOutputStream.path, self.Voice.Id, text)
        pending_events.append(lambda: self.event_sink._ISpeechVoiceEvents_EndStream(1, 0))


class SpFileStream:
    def Open(self, path, mode):
        self.path = path

    def close(self):
        pass


def install_windows_mocks():
    def pump_messages():
        while pending_events:
            pending_events.popleft()()

    classes = {"sapi.spvoice": SpVoice, "sapi.spfilestream": SpFileStream}
    client = install_module(
        "comtypes.client",
        CreateObject=lambda name: classes[name.lower()](),
        GetEvents=lambda source, sink: setattr(source, "event_sink", sink),
    )
    install_module("comtypes", client=client)
    install_module("comtypes.gen", SpeechLib=SimpleNamespace(SSFMCreateForWrite=3))
    install_module("pythoncom", PumpWaitingMessages=pump_messages)


class NSObject:
    @classmethod
    def alloc(cls):
        return cls.__new__(cls)

    def init(self):
        return self


class NSSpeechSynthesizer(NSObject):
    """Synthesis is asynchronous: it ends two run loop iterations later, unless it is stopped."""

    def initWithVoice_(self, voice_id):
        self.voice_id, self.utterance = voice_id or DEFAULT_VOICE, None
        return self

    @staticmethod
    def availableVoices():
        return VOICES

    @staticmethod
    def attributesForVoice_(voice_id):
        return {
            "VoiceIdentifier": voice_id,
            "VoiceName": voice_id.title(),
            "VoiceLocaleIdentifier": VOICES[voice_id][0],
        }

    def setDelegate_(self, delegate):
        self.delegate = delegate

    def voice(self):
        return self.voice_id

    def setVoice_(self, voice_id):
        self.voice_id = voice_id

    def ignore_call(self, *arguments):
        pass

    rate = setRate_ = volume = setVolume_ = ignore_call

    def startSpeakingString_toURL_(self, text, path):
        def finish_utterance():
            if self.utterance is finish_utterance:
                if succeeded := "unspeakable" not in text:
                    write_speech(path, self.voice_id, text)
                self.delegate.speechSynthesizer_didFinishSpeaking_(self, succeeded)

        self.utterance = finish_utterance
        pending_events.append(lambda: pending_events.append(finish_utterance))

    def stopSpeaking(self):
        self.utterance = None


class RunLoopStopper(NSObject):
    current = None

    def init(self):
        self.shouldStop = False
        return self

    def shouldRun(self):
        return not self.shouldStop

    @staticmethod
    def addRunLoopStopper_toRunLoop_(stopper, run_loop):
        RunLoopStopper.current = stopper

    @staticmethod
    def removeRunLoopStopperFromRunLoop_(run_loop):
        RunLoopStopper.current = None


def install_macos_mocks():
    def run_loop_once(mode, limit_date):
        if pending_events:
            pending_events.popleft()()
        return True

    def schedule_timer(interval, target, selector, user_info, repeats):
        pending_events.append(lambda: getattr(target, selector.replace(":", "_"))(None))

    run_loop = SimpleNamespace(limitDateForMode_=lambda _: None, runMode_beforeDate_=run_loop_once)
    install_module("objc", super=super, python_method=lambda method: method)
    install_module("AppKit", NSSpeechSynthesizer=NSSpeechSynthesizer)
    install_module(
        "Foundation",
        NSObject=NSObject,
        NSDefaultRunLoopMode="default",
        NSURL=SimpleNamespace(fileURLWithPath_=str),
        NSDate=SimpleNamespace(dateWithTimeIntervalSinceNow_=float),
        NSRunLoop=SimpleNamespace(currentRunLoop=lambda: run_loop),
        NSTimer=SimpleNamespace(
            scheduledTimerWithTimeInterval_target_selector_userInfo_repeats_=schedule_timer
        ),
    )
    app_helper = install_module(
        "PyObjCTools.AppHelper",
        PyObjCAppHelperRunLoopStopper=RunLoopStopper,
        stopEventLoop=lambda: RunLoopStopper.current.stop(),
    )
    install_module("PyObjCTools", AppHelper=app_helper)


if __name__ == "__main__":
    sys.platform = os.environ["MOCK_PLATFORM"]
    {"win32": install_windows_mocks, "darwin": install_macos_mocks}[sys.platform]()
    runpy.run_path(os.environ["MOCK_SERVER"], run_name="__main__")
