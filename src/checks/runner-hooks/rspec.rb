# RSpec loads this file through SPEC_OPTS. It writes a record of the results, as record.ts describes it, and leaves
# the formatters as they are. The file runs from the records' folder.
module PawlRecord
  STATUSES = { example_passed: 'passed', example_failed: 'failed', example_pending: 'skipped' }.freeze
  FILE = File.join(__dir__, "#{(Time.now.to_f * 1000).to_i}-#{Process.pid}.record.json")
  MAX_CHARACTERS = 6000
  @tests = []
  @planned = 0

  class << self
    attr_writer :planned

    # If recording fails, the check still runs as usual, and pawl reads its log instead.
    def ignore_errors
      yield
    rescue StandardError, ScriptError
      @failed = true
    end

    def add_example(example, status)
      retried = status == 'passed' && example.metadata[:retry_attempts].to_i > 0
      names = example.example_group.parent_groups.reverse.map(&:description) + [name_of(example)]
      test = {
        'file' => File.expand_path(example.metadata[:rerun_file_path] || example.file_path, @folder),
        'names' => names.map { |name| text(name) }.reject(&:empty?),
        'status' => retried ? 'flaky' : status
      }
      test['error'] = error(example.execution_result.exception) if status == 'failed'
      @tests << test
    end

    def add_error(exception, context)
      @tests << { 'names' => [text(context).strip.chomp('.')], 'status' => 'broken', 'error' => error(exception) }
    end

    def write
      return if @failed

      # RSpec also closes its report while `exit` in an example ends the process.
      finished = !($!.is_a?(SystemExit) && @tests.size < @planned)
      # Loaded any earlier, the library could clash with the version that Bundler is about to choose.
      require 'json'
      bails = RSpec.configuration.fail_fast ? true : false
      File.write(FILE, JSON.generate('runner' => 'rspec', 'finished' => finished, 'bails' => bails, 'tests' => @tests))
    end

    def start
      @folder = Dir.pwd
      File.write(File.join(__dir__, 'started'), '')
      # A run of RSpec that a test starts must not be recorded.
      others = ENV['SPEC_OPTS'].to_s.sub(/ ?--require '?#{Regexp.escape(__FILE__)}'?/, '')
      ENV['SPEC_OPTS'] = others.empty? ? nil : others
      Listener.const_set(:CONFIGURATION, RSpec.configuration)
      RSpec::Core::Reporter.prepend(Listener)
    end

    private

    # RSpec names an example with no description after its last matcher, so that name depends on how far it got.
    def name_of(example)
      return example.description unless example.metadata[:description_args].all? { |part| part.to_s.empty? }

      File.readlines(example.metadata[:absolute_file_path])[example.metadata[:line_number] - 1].to_s.strip
    end

    def error(exception)
      frames = Array(exception.backtrace).first(60).map { |frame| "at #{text(frame).sub(/:in .*/m, '')}" }
      kind = exception.class.name.to_s.start_with?('RSpec::') ? '' : "#{exception.class}: "
      { 'message' => kind + text(exception.message), 'stack' => frames.join("\n") }
    end

    def text(value)
      value.to_s.dup.force_encoding('UTF-8').scrub('?')[0, MAX_CHARACTERS]
    end
  end

  module Listener
    # The tests of an extension to RSpec run examples of their own, under another configuration.
    def self.main?(reporter)
      reporter.instance_variable_get(:@configuration).equal?(CONFIGURATION)
    end

    def notify(event, notification)
      PawlRecord.ignore_errors do
        next unless Listener.main?(self)

        PawlRecord.add_example(notification.example, STATUSES[event]) if STATUSES.key?(event)
        PawlRecord.planned = notification.count if event == :start
        PawlRecord.write if event == :close
      end
      super
    end

    def notify_non_example_exception(exception, context)
      PawlRecord.ignore_errors { PawlRecord.add_error(exception, context) if Listener.main?(self) }
      super
    end
  end

  ignore_errors { start }
end
